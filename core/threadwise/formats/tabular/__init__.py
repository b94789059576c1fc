"""Tables of messages, whether they come as CSV, Excel or JSON records."""
