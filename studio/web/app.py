"""The routes."""

from typing import Any

from fastapi import FastAPI, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp

from studio.runtime.assets import resource_path
from studio.web.desk import Desk
from studio.web.guard import Guard, refused
from studio.web.limits import Limits, Refusal
from studio.web.uploads import Intake

MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def make_app(venue: dict[str, Any], desk: Desk, token: str | None, limits: Limits) -> ASGIApp:
    app, intake = FastAPI(openapi_url=None, redirect_slashes=False), Intake(limits)
    described = JSONResponse(venue).body
    page = {
        "/" + path.name.removesuffix("index.html"): (path.read_bytes(), MEDIA_TYPES[path.suffix])
        for path in resource_path("web").iterdir()
        if path.suffix in MEDIA_TYPES
    }

    @app.exception_handler(Refusal)
    async def refuse(request: Request, refusal: Refusal) -> Response:
        return refused(refusal)

    @app.get("/api/venue")
    async def describe() -> Response:
        return Response(described, media_type="application/json")

    @app.post("/api/locate")
    async def locate(request: Request) -> Response:
        desk.check_room()
        async with intake.received(request) as upload:
            return JSONResponse(await desk.ask(upload))

    async def page_file(request: Request) -> Response:
        content, media_type = page[request.scope["path"]]
        return Response(content, media_type=media_type)

    for path in page:
        app.add_route(path, page_file)
    return Guard(app, token, frozenset(page))
