import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from intelhex import IntelHex
from reading_support import read_text, refusal, words


def intel_hex(data):
    image, text = IntelHex(), io.StringIO()
    image.frombytes(data)
    image.write_hex_file(text)
    return text.getvalue()


@given(st.data(), st.integers(1, 70), st.integers(1, 5), st.sampled_from(["little", "big"]))
def test_every_kind_of_image_gives_the_same_words(data, width, address_bits, order):
    depth = 1 << address_bits
    numbers = data.draw(st.lists(st.integers(0, 2**width - 1), min_size=depth, max_size=depth))
    raw = b"".join(number.to_bytes(-(-width // 8), order) for number in numbers)
    in_hex = " ".join(f"{number:x}" for number in numbers)
    backwards = [f"{address:x}: {number:X}\n" for address, number in enumerate(numbers)][::-1]
    for name, contents, options in (
        ("t.mem", in_hex, {"radix": 16}),
        ("t.txt", "\r\n".join(f"{number:_b}" for number in numbers), {"format": "readmemb"}),
        ("t", f"v2.0 raw\n{in_hex}", {}),
        ("t.hex", "v3.0 hex words addressed\n" + "".join(backwards), {}),
        ("t.hex", intel_hex(raw), {"byte_order": order}),
        ("t.bin", raw, {"byte_order": order, "format": "bin"}),
    ):
        spec = read_text(name, contents, width=width, **options)
        assert words(spec) == " ".join(f"{number:0{width}b}" for number in numbers)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("a b c", {}, "1010 1011 1100 ----"),
        ("a b c", {"unlisted": "one"}, "1010 1011 1100 1111"),
        ("2 3", {"words": 3, "width": 2}, "10 11 -- --"),
        ("@1 5 @0 6/*@3*/7 // 8", {}, "0110 0111"),
        ("z 1x", {"radix": 2, "width": 3}, "--- 01-"),
        ("v2.0 raw\n# remark\n3*0x2 1 # 7\n0*3 1", {"width": 2}, "10 10 10 01 01 00 00 00"),
        ("v2.0 raw\n10*1", {"width": 1}, "1 1 1 1 1 1 1 1 1 1 0 0 0 0 0 0"),
        ("v3.0 hex words plain\na b", {}, "1010 1011"),
        ("v3.0 hex words addressed\n2: a b  text c", {}, "0000 0000 1010 1011"),
        (":010001000FEF\n:00000001FF\n", {"width": 4}, "0000 1111"),
    ],
)
def test_syntax_and_defaults(text, options, expected):
    assert words(read_text("t.mem", text, **options)) == expected


def test_the_size_is_stated_and_lines_are_kept():
    spec = read_text("t.mem", "/* two\nlines */ 1 2\n\n0ab")
    assert spec.notes[0].startswith("The image is read as 4 words of 12 bits")
    assert spec.lines.tolist() == [2, 2, 4]


@pytest.mark.parametrize(
    ("name", "contents", "options", "message"),
    [
        ("t.mem", "01 10", {}, "the words could be binary or hex; give --radix 2 for $readmemb"),
        ("t.mem", "12\n3g", {}, "2: '3g' is not a hex value"),
        ("t.mem", "0x12 0x34", {}, "1: '0x12' would have a don't-care digit in Verilog"),
        ("t.mem", "12\n3f", {"width": 5}, "2: '3f' does not fit in 5 bits"),
        ("t.mem", "1 2\n3", {"words": 2}, "2: there is a word at address 0x2, past --words 2"),
        ("t.mem", "@ffffffff 2", {}, "1: there is a word at address 0xffffffff, past the limit"),
        ("t.mem", "@g 2", {}, "1: '@g' is not a hex address"),
        ("t.mem", "2\n/* 3", {}, "2: the comment is never closed"),
        ("t.mem", "// nothing", {}, "the image has no words"),
        ("t.hex", "v2.0 raw\n999999999*1", {}, "the table has 999,999,999 rows"),
        ("t.hex", "v3.0 hex bytes plain big-endian\n00", {}, "the first line must be 'v2.0 raw'"),
        ("t.hex", ":010001000FEE\n:00000001FF", {}, "1: this is not valid Intel HEX"),
        ("t.hex", ":010001000FEF\n", {}, "the last record, :00000001FF, is missing"),
        ("t.bin", b"abcd", {"width": 16}, "a word takes 2 bytes; give --byte-order little or big"),
        ("t.bin", b"abc", {"width": 16, "byte_order": "big"}, "word 0x1 lacks some of its 2 bytes"),
        ("t.bin", b"\1\xff", {"width": 7}, "word 0x1 does not fit in 7 bits"),
        ("t.bin", "0101\n1100\n", {}, "this looks like text; give --format readmemb"),
    ],
)
def test_refusals(name, contents, options, message):
    assert refusal(name, contents, **options).startswith(message)
