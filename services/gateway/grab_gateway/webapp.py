"""Serves the web app: our modules from `web`, and the libraries that the wheel's build put beside them."""

import hashlib
import mimetypes
import re
from base64 import b64encode
from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import FileResponse, HTMLResponse
from fastapi.staticfiles import StaticFiles

WEB = Path(__file__).with_name("web")


def serve_web_app(app: FastAPI) -> None:
    page = (WEB / "index.html").read_text()
    import_map = re.findall(r'<script type="importmap">(.*?)</script>', page, re.DOTALL)[0]
    digest = b64encode(hashlib.sha256(import_map.encode()).digest()).decode()
    # Even if users' text did get into the page as markup, it could run nothing and reach no other host.
    policy = (
        f"default-src 'self'; script-src 'self' 'sha256-{digest}'; img-src 'self' blob: data:;"
        " media-src 'self' blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )
    headers = {"Content-Security-Policy": policy, "Referrer-Policy": "no-referrer"}
    app.add_api_route("/", lambda: HTMLResponse(page, headers=headers), include_in_schema=False)
    # Browsers ask for the icon again at each change of address, just as a search is being answered.
    lasting = {"Cache-Control": "max-age=86400"}
    app.add_api_route("/app/icon.svg", lambda: FileResponse(WEB / "icon.svg", headers=lasting), include_in_schema=False)
    mimetypes.add_type("text/javascript", ".mjs")
    app.mount("/app", StaticFiles(directory=WEB))
    app.mount("/lib", StaticFiles(packages=[("grab_web_libraries", ".")]))
