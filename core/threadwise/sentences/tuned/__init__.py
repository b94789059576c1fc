"""The `encoder` method: the fine-tuned sentence encoder, and a network over whole discussions."""
