import time

from analysis.rhythm.methods_text import write_methods
from analysis.rhythm_runs import inputs
from analysis.rhythm_runs.parts import save_result
from segmentation import store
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
    corpus = inputs.load_corpus(project, run.phrase_edges)
    result = analyse_rhythm(corpus.recordings, run.options, corpus.phrase_edges_s, job.report)
    result["warnings"] += corpus.warnings
    analysed = {recording.name for recording in corpus.recordings} - set(result["filtered_out"])
    result["methods"] = write_methods(result, inputs.describe_segmenter(project, analysed), program_version())
    save_result(run, result, fingerprint)
