"""The HTTP service that groups with `connections` talk to."""

from typing import Literal, Self
from urllib.parse import quote, urlsplit

from pydantic import Field, model_validator

from rockslab.common.errors import SpecError
from rockslab.common.files import Json
from rockslab.describe.spec import Seconds, Spec

ENTITY = "/v0/entity?id={key}"


class Service(Spec):
    """By default the trial starts our service over its engine, on a free loopback port."""

    threads: int = Field(default=1, ge=1, le=1024)
    lookup: Literal["point", "seek"] = "point"
    """How a GET reads: by a point lookup, or by a new iterator and a seek."""
    url: str | None = None
    """Drive a service that is already running. `{key}` in the URL stands for each key; without
    it, requests go to /v0/entity?id= below the URL."""
    timeout: Seconds = Field(default=5, gt=0)
    """A request with no answer after these seconds counts as an error, and is given up."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.url is not None and self.model_fields_set & {"threads", "lookup"}:
            raise SpecError("threads= and lookup= are for our own service, and not for a url=")
        self.endpoint()
        return self

    def endpoint(self) -> Json:
        """Where requests go. Our own service's port is known only once it listens."""
        url = urlsplit((self.url or "http://127.0.0.1").strip())
        if url.scheme != "http" or not url.hostname:
            raise SpecError("url= must start with http:// and a host; https is not supported")
        if url.username is not None:
            raise SpecError("url= cannot hold a user or password, since it is stored with results")
        target = (url.path or "/") + (f"?{url.query}" if url.query else "")
        if url.query and "{key}" not in target:
            raise SpecError("a url= with a query needs {key} in it")
        if "{key}" not in target:
            target = target.rstrip("/") + ENTITY
        before, after = (quote(part, safe="/?=&%:,+@") for part in target.split("{key}", 1))
        where = {"host": url.hostname, "port": url.port or 80}
        where |= {"authority": url.netloc} if self.url else {}
        return where | {"before_key": before, "after_key": after, "timeout_s": self.timeout}
