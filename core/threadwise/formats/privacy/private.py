"""Keeping direct messages, private channels, whispers and hidden sheets out of a read."""

from threadwise.formats.draft import Draft, ReadContext


def public_part(drafts: list[Draft], context: ReadContext) -> list[Draft]:
    """The drafts without what is private, unless the user asked for it or it is all one chat."""
    private = [post for draft in drafts for post in draft.posts if draft.private or post.private]
    if not private or (len(drafts) == 1 and len(private) == len(drafts[0].posts)):
        return drafts
    # No example is given, since even a chat's name may be private.
    what = "private messages, such as direct messages, private channels and staff notes"
    context.report.private += len(private)
    if context.options.private:
        context.report.note(f"{what}, were read", count=len(private))
        return drafts
    context.report.leave_out(what, count=len(private), advice="--private reads them.")
    for author in {post.author: None for post in private}:  # Others may still speak of them.
        if author:
            context.aliases.setdefault(author, author)
    for draft in drafts:
        draft.posts = [post for post in draft.posts if not (draft.private or post.private)]
    return [draft for draft in drafts if draft.posts]
