"""The Language Server Protocol: keeps the open files' findings up to date, and offers actions on them."""

import asyncio
import os
import time
from contextlib import suppress
from dataclasses import replace
from typing import Literal

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path
from pygls.workspace import TextDocument

from ax_audit._version import VERSION
from ax_audit.server.channel import Channel
from ax_audit.server.messages import Mark, Reply, Request
from ax_audit.server.shapes import FIX, NAME, SUPPRESS, Uris, actions_for, diagnostic_of, edit_of

# How long typing must pause before a check starts. A check that more typing overtakes is ended early.
_PAUSE = 0.05
# How often to look for changes on the disk. An editor that watches files still misses some, such as a moved folder.
_POLL, _LONGEST_POLL = 3.0, 30.0
_SHARE_FOR_POLLS = 0.02
_WATCHED = "**/*.{py,ipynb,ts,tsx,mts,cts,js,jsx,mjs,cjs,vue,svelte,json,jsonc,toml,yaml,yml,lock,txt,gitignore}"


class Server(LanguageServer):
    def __init__(self) -> None:
        # Whole texts, because pygls applies a partial change by lines that differ from the protocol's.
        super().__init__(NAME, VERSION, text_document_sync_kind=types.TextDocumentSyncKind.Full)
        self.channel = Channel()
        self.is_watching = False
        self._is_only_typed = False
        self._looked_at = 0.0
        self._changed = asyncio.Event()
        self._checking: asyncio.Task[None] | None = None
        self._published: dict[str, tuple[int | None, list[Mark]]] = {}
        self._errors: list[str] = []

    def changed(self, is_typing: bool = False) -> None:
        """While the user only types, an editor that watches files is trusted that the disk is as it was."""
        self._is_only_typed &= is_typing
        self._checking = self._checking or asyncio.create_task(self._keep_checking())
        self._changed.set()
        self.channel.supersede()

    def closed(self, uri: str) -> None:
        if self._published.pop(uri, None):
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))
        self.changed()

    def marks_in(self, uri: str) -> list[Mark]:
        return self._published.get(uri, (None, []))[1]

    async def act(self, job: Literal["suppress", "fix"], uri: str, fingerprint: str, reason: str = "") -> None:
        self._is_only_typed = False
        documents = self._documents()
        if uri not in documents:
            return self._say(["that file is not open"], types.MessageType.Warning)
        versions = {each: document.version for each, document in documents.items()}
        request = replace(self._request(documents), job=job, path=_path(uri), fingerprint=fingerprint, reason=reason)
        # Shielded: a request that the editor cancels must not leave its reply in the pipe.
        reply = await asyncio.shield(self.channel.ask(request)) or Reply()
        if reply.errors:
            return self._say(reply.errors, types.MessageType.Warning)
        if versions != {each: document.version for each, document in self._documents().items()}:
            return self._say(["the text has changed meanwhile, so nothing was applied"], types.MessageType.Warning)
        edit = edit_of(reply.changes, _uris(documents), versions)
        result = await self.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(edit, f"{NAME} {job}"))
        if not result.applied:
            why = result.failure_reason or "it gave no reason"
            return self._say([f"the editor did not apply the change: {why}"], types.MessageType.Warning)
        self.changed()
        return self._say(["; ".join(reply.notes)] if reply.notes else [], types.MessageType.Info)

    async def _keep_checking(self) -> None:
        rest = 0.0
        while True:
            poll = _LONGEST_POLL if self.is_watching else max(_POLL, rest)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), poll if self._published else None)
            is_poll = not self._changed.is_set()
            while self._changed.is_set():
                self._changed.clear()
                await asyncio.sleep(_PAUSE)
            start = time.monotonic()
            try:
                await self._check()
            except Exception as error:
                self._say([f"internal error: {type(error).__name__}: {error}"], types.MessageType.Error)
            if is_poll:
                rest = min((time.monotonic() - start) / _SHARE_FOR_POLLS, _LONGEST_POLL)

    async def _check(self) -> None:
        documents = self._documents()
        if not self._is_only_typed or time.monotonic() - self._looked_at > _LONGEST_POLL:
            self._is_only_typed, self._looked_at = False, time.monotonic()
        request = replace(self._request(documents), is_only_typed=self._is_only_typed)
        self._is_only_typed = self.is_watching
        reply = await self.channel.ask(request)
        if reply is not None and not self._changed.is_set():
            self._publish(reply, documents)

    def _publish(self, reply: Reply, documents: dict[str, TextDocument]) -> None:
        self._say([error for error in reply.errors if error not in self._errors], types.MessageType.Error)
        self._errors = reply.errors
        uris = _uris(documents)
        for uri, document in documents.items():
            marks = reply.marks.get(_path(uri), [])
            if self._published.get(uri) != (document.version, marks):
                self._published[uri] = document.version, marks
                diagnostics = [diagnostic_of(mark, uris) for mark in marks]
                self.text_document_publish_diagnostics(
                    types.PublishDiagnosticsParams(uri=uri, diagnostics=diagnostics, version=document.version)
                )

    def _documents(self) -> dict[str, TextDocument]:
        """A notebook that is open as text is JSON, whose lines are not those of its findings."""
        documents = self.workspace.text_documents.values()
        return {each.uri: each for each in documents if to_fs_path(each.uri) and not each.uri.endswith(".ipynb")}

    def _request(self, documents: dict[str, TextDocument]) -> Request:
        buffers = {_path(uri): document.source for uri, document in documents.items()}
        encoding = self.workspace.position_encoding
        return Request("check", buffers, str(getattr(encoding, "value", encoding)))

    def _say(self, messages: list[str], kind: types.MessageType) -> None:
        for message in dict.fromkeys(messages):
            self.window_show_message(types.ShowMessageParams(kind, f"{NAME}: {message}"))


def _path(uri: str) -> str:
    return os.path.realpath(to_fs_path(uri) or "")


def _uris(documents: dict[str, TextDocument]) -> Uris:
    return Uris({_path(uri): uri for uri in documents})


def serve() -> None:
    server = Server()

    @server.feature(types.INITIALIZED)
    async def initialized(_: types.InitializedParams) -> None:
        server.channel.folder = server.workspace.root_path
        workspace = server.client_capabilities.workspace
        if workspace and (watching := workspace.did_change_watched_files) and watching.dynamic_registration:
            options = types.DidChangeWatchedFilesRegistrationOptions([types.FileSystemWatcher(_WATCHED)])
            registration = types.Registration(NAME, types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
            await server.client_register_capability_async(types.RegistrationParams([registration]))
            server.is_watching = True

    for event in (
        types.TEXT_DOCUMENT_DID_OPEN,
        types.TEXT_DOCUMENT_DID_SAVE,
        types.WORKSPACE_DID_CHANGE_WATCHED_FILES,
    ):
        server.feature(event)(lambda _: server.changed())
    server.feature(types.TEXT_DOCUMENT_DID_CHANGE)(lambda _: server.changed(is_typing=True))
    server.feature(types.TEXT_DOCUMENT_DID_CLOSE)(lambda params: server.closed(params.text_document.uri))
    server.feature(types.SHUTDOWN)(lambda _: server.channel.close())

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
    def code_actions(params: types.CodeActionParams) -> list[types.CodeAction]:
        uri, only = params.text_document.uri, params.context.only
        if only and types.CodeActionKind.QuickFix not in only:
            return []
        lines = range(params.range.start.line, params.range.end.line + 1)
        return [action for mark in server.marks_in(uri) if mark.start[0] in lines for action in actions_for(mark, uri)]

    @server.command(SUPPRESS)
    async def suppress(uri: str, fingerprint: str, *reason: str) -> None:
        await server.act("suppress", uri, fingerprint, " ".join(map(str, reason)))

    @server.command(FIX)
    async def fix(uri: str, fingerprint: str) -> None:
        await server.act("fix", uri, fingerprint)

    server.start_io()
