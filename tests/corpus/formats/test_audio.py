import errno
import io
import struct

import av
import numpy as np
import pytest
import soundfile

from corpus.formats import audio, decoding
from corpus.formats.audio import AudioStream, read_audio
from tests.corpus.samples import encode, tone, wav
from workspace.errors import InputError

SWEEP = 0.4 * np.sin(2 * np.pi * (200 + 300 * np.arange(32_000) / 16_000) * np.arange(32_000) / 16_000)


def read(data, rate_hz=None):
    return read_audio(io.BytesIO(data), rate_hz, name="take.wav")


def compressed(container, codec):
    with av.open(file := io.BytesIO(), "w", format=container) as output:
        stream = output.add_stream(codec, 16_000, layout="mono")
        frame = av.AudioFrame.from_ndarray(SWEEP[None].astype(np.float32), "flt", "mono")
        frame.sample_rate, frame.pts = 16_000, 0
        output.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


@pytest.mark.parametrize(
    ("container", "subtype", "tolerance"),
    [
        *(("WAV", subtype, 5e-4) for subtype in ("PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE")),
        *(("WAV", subtype, 0.02) for subtype in ("PCM_U8", "ULAW", "ALAW")),
        *((kind, "PCM_16", 5e-4) for kind in ("FLAC", "AIFF", "NIST", "RF64", "W64", "WAVEX", "CAF", "AU")),
        ("OGG", "VORBIS", 0.1),
        ("MP3", "MPEG_LAYER_III", 0.1),
    ],
)
def test_each_format_gives_the_samples_that_were_written(container, subtype, tolerance):
    result = read(encode(SWEEP, 16_000, container, subtype))
    assert (result.rate_hz, result.warnings, result.samples.dtype) == (16_000, [], np.float32)
    np.testing.assert_allclose(result.samples, SWEEP, atol=tolerance)


@pytest.mark.parametrize(("container", "codec"), [("ipod", "aac"), ("webm", "libopus"), ("ogg", "libopus")])
def test_compressed_audio_keeps_its_timing(container, codec):
    result = read(compressed(container, codec), 16_000)
    assert result.warnings == []
    assert np.corrcoef(result.samples[:32_000], SWEEP)[0, 1] > 0.9


@pytest.mark.parametrize("gains", [(1, 1), (0, 1), (1, -1), (0, 0, 0, 1, 0, 0, 0, 0)])
def test_speech_survives_whichever_channels_hold_it(gains):
    np.testing.assert_allclose(read(encode(np.outer(tone(), gains))).samples, tone(), atol=1e-3)


def test_two_speakers_on_two_channels_are_both_kept():
    first, second = tone(220), 0.2 * tone(330)
    np.testing.assert_allclose(read(encode(np.c_[first, second])).samples, (first + second) / 2, atol=1e-3)


def test_an_offset_is_removed_and_peaks_are_scaled_not_clipped():
    samples = read(encode(5 * tone() + 0.7, subtype="FLOAT")).samples
    np.testing.assert_allclose(samples, 0.99 * 2 * tone(), atol=1e-3)


def test_samples_that_are_not_numbers_do_not_spread():
    result = read(encode(np.r_[np.nan, tone()[1:]], subtype="FLOAT"))
    np.testing.assert_allclose(result.samples, tone(), atol=1e-4)
    assert "not numbers" in result.warnings[0]


def test_silence_is_reported():
    assert read(encode(np.full(8000, 0.25))).warnings == ["The recording is silent."]


@pytest.mark.parametrize("container", ["WAV", "RF64", "W64", "FLAC", "AIFF", "NIST", "MP3", "OGG"])
def test_a_file_cut_short_says_so(container):
    data = encode(np.random.default_rng(0).uniform(-0.3, 0.3, 96_000), 16_000, container)
    result = read(data[: len(data) * 2 // 3])
    assert 2 < result.duration_s < 4.5
    assert "cut short" in result.warnings[0]


def test_a_header_that_a_recorder_never_updated_loses_no_sound():
    result = read(wav()[:40] + struct.pack("<I", 4000) + wav()[44:])
    assert result.duration_s == 1
    assert "read to its end" in result.warnings[0]


def test_a_webm_cut_short_says_so():
    data = compressed("webm", "libopus")
    assert "cut short" in read(data[: len(data) // 2]).warnings[0]


@pytest.mark.parametrize(
    "after", [b"iXML" + struct.pack("<I", 9000) + b"x" * 9000, bytes(9000)], ids=["tag", "zeros"]
)
def test_what_follows_the_sound_is_not_taken_for_sound(after):
    result = read(wav() + after)
    assert (result.duration_s, result.warnings) == (1, [])


def test_damage_in_the_middle_does_not_move_what_follows():
    noise = np.random.default_rng(0).uniform(-0.3, 0.3, 96_000)
    data = bytearray(encode(noise, container="FLAC"))
    data[60_000:80_000] = bytes(20_000)
    result = read(bytes(data))
    np.testing.assert_allclose(result.samples[80_000:], noise[80_000:], atol=0.01)
    assert "damaged" in result.warnings[0]


def test_a_playlist_cannot_name_another_file(tmp_path, monkeypatch):
    (tmp_path / "other.wav").write_bytes(wav())
    monkeypatch.chdir(tmp_path)
    (tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile other.wav\n")
    with av.open("list.wav") as unguarded:
        assert next(unguarded.decode(audio=0)).samples
    with pytest.raises(InputError, match="not audio"):
        read_audio("list.wav")


@pytest.mark.parametrize(
    ("data", "cause"), [(b"", "is empty"), (wav()[:44], "no sound"), (b"the blue boat" * 50, "not audio")]
)
def test_a_file_without_sound_is_refused_by_name(data, cause):
    with pytest.raises(InputError, match=rf"take\.wav.*{cause}"):
        read(data)


def test_too_long_a_recording_is_refused(monkeypatch):
    monkeypatch.setattr(decoding, "MAX_DURATION_S", 0.5)
    with pytest.raises(InputError, match="lasts more than"):
        read(wav())


def test_a_file_too_long_to_keep_in_memory_reads_the_same(monkeypatch):
    data = encode(np.c_[tone(220, 8, 44_100), tone(300, 8, 44_100)], 44_100)
    whole = read(data, 16_000).samples
    monkeypatch.setattr(audio, "_KEPT_IN_MEMORY_SAMPLES", 1000)
    np.testing.assert_array_equal(read(data, 16_000).samples, whole)
    np.testing.assert_allclose(whole[99:-99], (tone(220, 8) + tone(300, 8))[99:-99] / 2, atol=1e-3)


@pytest.mark.parametrize(("rate_hz", "stored_hz"), [(11_025, 11_025), (96_000, 48_000)])
def test_stored_flac_is_the_signal_that_is_analysed(rate_hz, stored_hz):
    data, flac = encode(tone(rate_hz=rate_hz), rate_hz, subtype="PCM_24"), io.BytesIO()
    AudioStream(io.BytesIO(data), "take.wav").write_flac(flac)
    samples, found_hz = soundfile.read(io.BytesIO(flac.getvalue()))
    assert found_hz == stored_hz
    np.testing.assert_allclose(samples, read(data, stored_hz).samples, atol=2**-23)


def test_a_full_disk_while_writing_flac_is_not_swallowed():
    class Full(io.BytesIO):
        def write(self, data):
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(OSError, match="No space"):
        AudioStream(io.BytesIO(wav()), "take.wav").write_flac(Full())
