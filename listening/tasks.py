from listening.clips import ensure_clip
from listening.models import Item, Study
from workspace.jobs import job_task
from workspace.models import Job


@job_task("listening.prepare_clips", "Preparing a study's audio", "long")
def prepare_clips(job: Job, study_id: int) -> None:
    study = Study.objects.filter(pk=study_id).exclude(state=Study.State.DRAFT).first()
    if study is None:
        return
    item_ids = list(study.items.filter(clip="").values_list("id", flat=True))
    for done, item_id in enumerate(item_ids):
        job.report(done / len(item_ids))
        if item := Item.objects.filter(pk=item_id, study__opened_at=study.opened_at).first():
            ensure_clip(study, item)
