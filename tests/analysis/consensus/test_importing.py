from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from tests.analysis.consensus.studies import give_word_times, heard_study
from tests.analysis.votes.test_reading import LONG, RAW


def upload(client, project, files, layer="boundary"):
    uploads = [
        SimpleUploadedFile(name, text.encode() if isinstance(text, str) else text)
        for name, text in files.items()
    ]
    return client.post(reverse("consensus:import", args=[project.pk]), {"uploads": uploads, "layer": layer})


def test_a_table_becomes_a_study_whose_dashboard_names_the_repeated_rows(project, owner_client, computed):
    upload(owner_client, project, {"pilot.csv": LONG + "007,0,null,L2,none\n"}, "prominence")
    study = project.studies.get()
    page = computed(study)
    assert (study.title, study.layers) == ("pilot", ["prominence"])
    assert [word["share"] for word in page.context["figures"]["words"]] == [0.5, 0.5]
    assert "pilot.csv, rows 2, 6" in page.text


def test_raw_lmeds_files_bring_both_layers(project, owner_client, computed):
    upload(owner_client, project, {f"{n}.csv": RAW for n in range(103)} | {"rain.txt": "it has rained"})
    words = computed(project.studies.get(), layer="prominence").context["figures"]["words"]
    assert [(word["word"], word["share"]) for word in words] == [("it", 1), ("has", 0), ("rained", 0)]


def test_one_bad_file_stores_nothing_and_is_named(project, owner_client):
    response = upload(owner_client, project, {"a.csv": LONG, "b.csv": LONG + "007,2,x,L3,7\n"})
    assert "b.csv, row 6: the vote is “7”" in response.text
    assert not project.studies.exists()


def test_an_imported_archive_gives_the_results_of_its_source(project, owner_client, computed):
    source = heard_study(project, listeners=9, task="both")
    give_word_times(source)
    upload(owner_client, project, {"archive.zip": computed(source, "archive.zip").getvalue()})
    original, copy = (
        computed(study).context["figures"] for study in (source, project.studies.exclude(pk=source.pk).get())
    )
    for key in ("words", "boundary_types", "phrase_lengths", "groups", "intervals"):
        assert copy[key] == original[key]
