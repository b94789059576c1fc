"""Fetching an encoder at an owner's click, and making it the one that a project's schemes use."""

from threadwise import encoder
from threadwise.jobs.runner import Job
from threadwise.progress import Progress, silent
from threadwise.store.project import Project


def download_job(project: Project) -> Job:
    return Job(project, "download", fetch_encoder)


def fetch_encoder(
    project: Project, request: str | None = None, progress: Progress = silent
) -> None:
    """Download the stock encoder; or the one that `request` names, which the project then uses."""
    encoder.download(request or encoder.STOCK, progress=progress)
    if request:
        choose_encoder(project, request)


def choose_encoder(project: Project, name: str) -> None:
    """Schemes learn with this encoder from now on. It must be downloaded, and it must run."""
    from threadwise.encoder.installed import source_folder

    encoder.load(name).embed(["A trial."])
    name = str(source_folder(name) or name)  # A relative path would depend on who asks.
    project.configure(encoder="" if name == encoder.STOCK else name)
