"""Having nvchecker answer an entry, over pkggen's own connection, with its mirrors and limits."""

import asyncio
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

import requests
from nvchecker import core, httpclient, util
from nvchecker.httpclient.base import BaseSession, Response

from pkggen.errors import PkggenError
from pkggen.release.queries.entries import Query
from pkggen.sources.network import MIB, Network, redact, refused, unavailable
from pkggen.sources.web import Client, RetryableError

_MAX_ANSWER = 64 * MIB


class _NoKeys:
    """A clone names the host, so no password of the user's may go there."""

    def get_key(self, *_names: str) -> None:
        return None


class _Session(BaseSession):  # type: ignore[misc]
    def __init__(self, network: Network) -> None:
        self._network = network

    async def request_impl(self, url: str, **options: Any) -> Response:
        if not url.startswith(("https://", "http://")):
            raise refused(url, "only https:// and http:// are asked", "check the entry")
        if options["json"] or options["body"]:
            raise refused(url, "this query needs a token, and pkggen sends none", "use git's tags")
        if options["params"]:
            url += f"?{urlencode(options['params'])}"
        url = self._network.locate(url)
        try:
            return _answer(url, options["method"], options["headers"], options["follow_redirects"])
        except (RetryableError, requests.RequestException) as error:
            raise unavailable(url, redact(str(error))) from None


def _answer(url: str, method: str, headers: Mapping[str, str], follows: bool) -> Response:
    with Client(url) as client:
        response = client.open(headers) if follows else client.ask(url, headers)
        with response:
            body = bytearray()
            for chunk in client.body(response) if method != "HEAD" else ():
                body += chunk
                if len(body) > _MAX_ANSWER:
                    raise refused(url, f"it answers with over {_MAX_ANSWER // MIB} MiB")
            return Response(response.headers, bytes(body))


def versions(query: Query, network: Network, pre: bool) -> list[str]:
    """As upstream spells them, before the entry's options have applied."""
    httpclient.session.set_obj(_Session(network))
    keys = {**query.keys, "use_pre_release": True} if pre else query.keys
    answer = asyncio.run(_ask(query.name, keys))
    if isinstance(answer, PkggenError):
        raise answer
    if isinstance(answer, Exception) or not answer:
        said = answer.msg if isinstance(answer, util.GetVersionError) else repr(answer)
        raise PkggenError(f"{query.origin}: nvchecker finds no version: {said}", "check the entry")
    return [str(each) for each in (answer if isinstance(answer, list) else [answer])]


async def _ask(name: str, keys: dict[str, Any]) -> Any:
    results: asyncio.Queue[util.RawResult] = asyncio.Queue()
    workers = core.Dispatcher().dispatch(
        {name: keys}, asyncio.Semaphore(), results, _NoKeys(), util.EntryWaiter(), 1, {}
    )
    await asyncio.gather(*workers)
    return None if results.empty() else results.get_nowait().version
