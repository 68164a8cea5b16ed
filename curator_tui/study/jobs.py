"""A study, as the episodes that an agent plays."""

from pathlib import Path

from curator_tui.batch.episodes import EpisodeJob
from curator_tui.catalog import Catalog
from curator_tui.study.definition import load_study, pinned_tasks
from curator_tui.trajectory.events import Labels


def study_jobs(file: Path, catalog: Catalog, attempts: int = 1) -> list[EpisodeJob]:
    """Every scored task at every seed. There is no practice, as an agent remembers nothing."""
    study = load_study(file)
    tasks = pinned_tasks(study, catalog, file)
    # Consent protects people. Without it here, `export` would leave the agent's episodes out.
    tag = study.tag.model_copy(update={"training_consent": True})
    return [
        EpisodeJob(
            pinned.id,
            pinned.content_hash,
            seed,
            Labels(attempt=attempt, study=tag),
            study.budgets_for(tasks[pinned.id], person=False),
        )
        for pinned in study.tasks
        for seed in pinned.seeds
        for attempt in range(1, attempts + 1)
    ]
