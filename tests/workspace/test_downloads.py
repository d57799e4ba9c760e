import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from workspace.downloads import attachment, audio_bytes, download_name, stored_audio

SOUND = bytes(range(200))


@pytest.mark.parametrize("source", ["storage", "memory"])
@pytest.mark.parametrize(
    ("asked", "status", "part"),
    [
        ("", 200, SOUND),
        ("bytes=0-1", 206, SOUND[:2]),
        ("bytes=0-0", 206, SOUND[:1]),
        ("bytes=150-", 206, SOUND[150:]),
        ("bytes=-10", 206, SOUND[-10:]),
        ("bytes=190-999", 206, SOUND[190:]),
        ("bytes=200-", 416, b""),
        ("nonsense", 200, SOUND),
    ],
    ids=lambda value: len(value) if isinstance(value, bytes) else value,
)
def test_audio_comes_in_the_range_asked_for(rf, source, asked, status, part):
    request = rf.get("/", headers={"Range": asked})
    if source == "storage":
        response = stored_audio(request, default_storage.save("a.flac", ContentFile(SOUND)))
    else:
        response = audio_bytes(request, SOUND, "audio/wav")
    assert (response.status_code, response.getvalue()) == (status, part)
    if status == 206:
        assert response["Content-Range"] == f"bytes {part[0]}-{part[-1]}/200"
        assert response["Content-Length"] == str(len(part))


def test_a_title_cannot_break_out_of_a_download_header():
    response = attachment(b"", download_name('../Čtení "1"\r\nSet-Cookie: a', "-votes.csv"))
    assert (
        response["Content-Disposition"]
        == "attachment; filename*=utf-8''%C4%8Dten%C3%AD-1-set-cookie-a-votes.csv"
    )
