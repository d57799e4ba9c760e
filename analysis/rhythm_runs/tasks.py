import time

from analysis.rhythm.methods_text import write_methods
from analysis.rhythm_runs import inputs
from analysis.rhythm_runs.parts import save_result
from segmentation import store
from workspace.errors import InputError
from workspace.jobs import enqueue, job_task
from workspace.models import Job, program_version

_WAIT_FOR_SEGMENTS_S = 0.5


@job_task("rhythm.analyse", "Analysing rhythm", "long")
def analyse(job: Job, run_id: int) -> None:
    from analysis.rhythm.pipeline import analyse_rhythm

    project = job.project
    run = project.rhythm_runs.filter(pk=run_id, finished_at=None).first()
    if run is None:
        return
    if store.count_pending(project):
        # Half a corpus gives other numbers, so go to the back of the queue.
        time.sleep(_WAIT_FOR_SEGMENTS_S)
        if job.while_claimed().exists():
            enqueue(analyse, project, job.key, job.arguments, title=job.title)
        return

    # Taken first, so that a change during the run shows as out of date.
    fingerprint = inputs.fingerprint_inputs(project, [run.phrase_edges])[run.phrase_edges]
    whole = inputs.whole_recordings(project)
    recordings = list(store.load_segmented_recordings(project, recordings=whole))
    if not recordings:
        raise InputError("No recording has segments. The Segments page says why.")
    phrase_edges_s = inputs.load_phrase_edges(project, run.phrase_edges)
    result = analyse_rhythm(recordings, run.options, phrase_edges_s, job.report)
    if missing := whole.count() - len(recordings):
        result["warnings"].append(f"Recordings left out because they have no segments: {missing:,}.")
    result["methods"] = write_methods(result, inputs.describe_segmenter(project), program_version())
    save_result(run, result, fingerprint)
