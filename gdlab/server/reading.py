"""Reading pictures in the background, so that no click or change of page can drop one. Visitors take turns."""

import logging
from concurrent.futures import ThreadPoolExecutor

from gdlab.state.belongings import Belongings

_readers = ThreadPoolExecutor(2, "reader")  # a large picture needs hundreds of megabytes while it is read


def carry_on(own: Belongings) -> None:
    for album in own.albums:
        if album.waiting:
            album.shared.request()
    while any(album.next_to_read() for album in own.albums) and own.reading.acquire(blocking=False):
        _readers.submit(_read_one, own)


def _read_one(own: Belongings) -> None:
    for album in own.albums:
        if (upload := album.next_to_read()) and upload.turn.acquire(blocking=False):
            try:
                upload.read(album.shared.network)
            except Exception:  # it must not be tried for ever
                logging.getLogger(__name__).exception("A picture could not be read")
                upload.entry, upload.photo, upload.error = None, None, "The server could not read it. Add it again."
            upload.turn.release()
            break
    own.reading.release()
    carry_on(own)
