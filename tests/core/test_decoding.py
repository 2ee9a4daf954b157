import pytest
from hypothesis import given
from hypothesis import strategies as st

from termdeck.core.decoding import NotText, decode, encode_like

ENCODINGS = ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_text_is_read_and_written_back_as_it_was_saved(encoding, mark):
    data = f"{mark}# café 漢 🙂\r\n".encode(encoding)
    assert decode(data) == "# café 漢 🙂\r\n"
    assert encode_like(data, "thé\n") == f"{mark}thé\n".encode(encoding)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"a\ncaf\xe9\n", "line 2 is not UTF-8"),
        (b"\xef\xbb\xbfa\n\xe9", "line 2 is not UTF-8"),
        ("漢字".encode("shift-jis"), "line 1 is not UTF-8"),
        ("a\nb\nc".encode("utf-16")[:-1], "line 3 is not UTF-16"),
        (b"\x89PNG\r\n\x1a\n\0\0", "is a binary file of 10 bytes"),
        (b"\0asm\x01\0\0\0", "is a binary file of 8 bytes"),
        (b"\0\0\0\x18ftypmp42", "is a binary file of 12 bytes"),
        (b"text\0", "is a binary file of 5 bytes"),
    ],
)
def test_anything_else_is_refused_with_the_cause(data, cause):
    with pytest.raises(NotText, match=f"^notes {cause}"):
        decode(data, "notes")


@pytest.mark.fuzz
@given(st.sampled_from(["", *ENCODINGS]), st.binary(max_size=12))
def test_whatever_is_read_is_written_back_byte_for_byte(marked_as, rest):
    data = ("\ufeff".encode(marked_as) if marked_as else b"") + rest
    try:
        text = decode(data)
    except NotText:
        return
    assert encode_like(data, text) == data
