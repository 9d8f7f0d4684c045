import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from mdurl import _decode, _encode

from septet_formats import commonmark

TEXT = "# a\n\n- *b* [c](https://example.com/é) <https://example.com/%41>\n\n| d |\n|---|\n| `e` |\n"
THREADS = 4


def html(barrier):
    barrier.wait()
    with commonmark.markdown_parser() as parser:
        return parser.render(TEXT)


def test_the_first_requests_of_a_process_may_parse_at_the_same_time(request):
    expected, interval = html(Barrier(1)), sys.getswitchinterval()
    request.addfinalizer(lambda: sys.setswitchinterval(interval))
    sys.setswitchinterval(1e-6)
    with ThreadPoolExecutor(THREADS) as pool:
        for _ in range(500):
            commonmark._parser.cache_clear()
            _encode.encode_cache.clear()
            _decode.decode_cache.clear()
            assert set(pool.map(html, [Barrier(THREADS)] * THREADS)) == {expected}
