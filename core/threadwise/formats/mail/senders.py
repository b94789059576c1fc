"""Who wrote each letter, when names are spelt in several ways and addresses are shared."""

import re
from collections import defaultdict

from threadwise.formats.draft import Accounts, ReadContext
from threadwise.formats.mail.letter import Letter


def name_senders(letters: list[Letter], context: ReadContext) -> None:
    """An author is an address. Names with no word in common, as under a tracker's, stay apart."""
    people = Accounts(context)
    spellings: defaultdict[str, dict[str, str]] = defaultdict(dict)  # By address and word.
    accounts: dict[str, str] = {}  # By name, for senders whose address a list has replaced.
    for letter in sorted(letters, key=lambda letter: not all(letter.sender)):
        name, address = letter.sender
        known = spellings[address.casefold()]
        words = re.findall(r"\w\w+", name.casefold()) or [name]
        account = next((known[word] for word in words if word in known), f"{name} <{address}>")
        if not address:
            account = accounts.get(name, name)
        elif not name:
            account = next(iter(known.values()), account)
        known |= dict.fromkeys(words, account)
        accounts.setdefault(name, account)
        letter.post.author = people.name(account, name, address) or None
