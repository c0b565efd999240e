from tools.checks import fuzz


def test_a_line_of_the_parser_is_reached_if_any_of_its_blocks_is():
    blocks = [
        ("/proc/self/cwd/images/bmp.cc:7 (discriminator 1)", True),
        ("/proc/self/cwd/images/bmp.cc:7 (discriminator 2)", False),
        ("/proc/self/cwd/images/bmp.cc:9", False),
        ("/proc/self/cwd/images/bmp.cc:?", True),
        ("/proc/self/cwd/images/png.cc:9", True),
    ]
    lines = fuzz.line_coverage(blocks, r"images/bmp\.cc")
    assert lines == {"images/bmp.cc:7": True, "images/bmp.cc:9": False}
