"""What a patched run keeps, shares and drops, in both languages. The model's replies tell which request made them."""

import base64
import json
import os
import signal
import stat
import time
from types import SimpleNamespace

import pytest
from fixing import write
from replaying import Model, kept, patch_scanned, project

JOBS = {
    ".py": """
        import signal, sys
        from llm import ask, ask_stream

        def job(items, how):
            replies = []
            for item in items:
                replies.append(ask_stream(item, how == "show") if how in ("stream", "show") else ask(item))
                if replies[-1] == "bad" or (len(replies) == 3 and replies[0].endswith(how)):
                    raise ValueError
            print(*(each.partition("#")[2] for each in replies))
            if how == "exit":
                sys.exit(0)

        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        job(sys.argv[1], sys.argv[2])
    """,
    ".mjs": """
        import { ask, askStream } from "./llm.mjs";

        async function job(items, how) {
          const replies = [];
          for (const item of items) {
            replies.push(await (["stream", "show"].includes(how) ? askStream(item, how === "show") : ask(item)));
            if (replies.at(-1) === "bad" || (replies.length === 3 && replies[0].endsWith(how))) throw new Error();
          }
          console.log(replies.map((each) => each.split("#")[1]).join(" "));
          if (how === "exit") process.exit(0);
        }

        process.on("SIGTERM", () => process.exit(0));
        await job(process.argv[2], process.argv[3]);
    """,
}


@pytest.fixture(scope="module", params=JOBS)
def patched(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("job")
    environment = project(folder, request.param, {f"job{request.param}": JOBS[request.param]})
    assert len(patch_scanned(folder / "app").patched) == 1
    return folder / "app" / f"job{request.param}", environment


@pytest.fixture
def job(patched, tmp_path):
    """`run` gives a line such as `1.1 2.1`: for each reply, the start that asked for it and the request's number."""
    program, environment = patched
    environment = environment | {"CHECKPOINT_DIR": str(tmp_path / ".checkpoints")}
    with Model() as model:
        model.counts = True

        def whole(items="abcd", how="plain", faults=None, **more):
            return model.run(program, items, how, faults=faults, **environment | more)

        def run(*arguments, **options):
            return whole(*arguments, **options).stdout.strip()

        def beside():
            return model.start(program, "abcd", "plain", **environment)

        yield SimpleNamespace(run=run, whole=whole, beside=beside, model=model)


def test_identical_requests_have_their_own_replies_across_two_kills(job, tmp_path):
    job.run("aaaa", faults={3: "kill"})
    job.run("aaaa", faults={2: "kill"})
    assert {stat.S_IMODE(path.stat().st_mode) for path in kept(tmp_path)} == {0o600}
    assert stat.S_IMODE(kept(tmp_path)[0].parent.stat().st_mode) == 0o700
    assert job.run("aaaa") == "1.1 1.2 2.1 3.1"
    assert list(tmp_path.glob(".checkpoints/*")) == []


def test_a_live_run_shares_nothing(job):
    beside = []
    mine = job.run(faults={3: lambda: beside.append(job.beside().communicate()[0])})
    assert (mine, beside) == ("1.1 1.2 1.3 1.8", ["1.4 1.5 1.6 1.7\n"])


def test_a_run_that_died_after_this_one_began_shares_nothing(job, tmp_path):
    job.run(faults={3: "kill"})
    os.utime(kept(tmp_path)[0].parent, (time.time() + 3600,) * 2)
    assert job.run() == "2.1 2.2 2.3 2.4"


def test_only_one_of_two_restarts_claims_a_dead_run(job):
    job.run(faults={4: "kill"})
    job.model.starts, job.model.faults = 2, {}
    lines = [each.communicate()[0] for each in [job.beside(), job.beside()]]
    assert sorted(sum(reply.startswith("1.") for reply in line.split()) for line in lines) == [0, 3]


def test_another_input_or_key_leaves_a_dead_run_to_its_restart(job):
    job.run(faults={3: "kill"})
    assert job.run("xy") == "2.1 2.2"
    assert job.run(OPENAI_API_KEY="another") == "3.1 3.2 3.3 3.4"
    assert job.run(OPENAI_BASE_URL=f"{job.model.url}/v2") == "4.1 4.2 4.3 4.4"
    assert job.run("Abcd") == "5.1 1.2 5.2 5.3"


def test_a_token_that_rotates_counts_by_whom_it_names(job):
    def token(**claims):
        return "x." + base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip("=") + ".y"

    job.run(faults={3: "kill"}, OPENAI_API_KEY=token(sub="ann", exp=1))
    assert job.run("ab", OPENAI_API_KEY=token(sub="bob", exp=1)) == "2.1 2.2"
    assert job.run(OPENAI_API_KEY=token(sub="ann", exp=2)) == "1.1 1.2 3.1 3.2"


def test_a_conversation_that_the_provider_holds_is_not_kept(job, tmp_path):
    job.run(faults={3: "kill"}, OPENAI_BASE_URL=f"{job.model.url}/threads/1")
    assert (job.model.requests, kept(tmp_path)) == (3, [])


def test_a_providers_error_is_not_kept_and_drops_nothing(job):
    assert job.whole(faults={2: 500, 4: 400}).returncode == 1
    assert job.whole(faults={1: 400}).returncode == 1
    assert job.run() == "1.1 1.3 3.1 3.2"


def test_a_stream_that_is_cut_off_is_not_kept(job):
    job.run(how="stream", faults={2: "cut", 4: "kill"})
    assert job.run(how="stream") == "1.1 2.1 1.3 2.2"


def test_a_stream_still_streams(job):
    """The model holds back the rest of its reply until the program has printed the first chunk."""
    assert job.whole("a", "show", faults={1: "wait"}).returncode == 0


def test_a_reply_that_made_the_program_raise_is_asked_for_again(job):
    assert job.whole(faults={3: "bad"}).returncode == 1
    assert job.run() == "1.1 1.2 2.1 2.2"


def test_a_replay_that_raises_at_the_same_point_starts_afresh(job):
    assert [job.whole(how="#1.1").returncode for _ in range(2)] == [1, 1]
    assert job.run(how="#1.1") == "3.1 3.2 3.3 3.4"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_drops_nothing(job, number):
    def interrupt():
        job.model.child.send_signal(number)
        job.model.child.wait()

    job.run(faults={3: interrupt})
    assert job.run() == "1.1 1.2 2.1 2.2"


def test_an_exit_within_the_run_completes_it(job, tmp_path):
    assert job.run(how="exit") == "1.1 1.2 1.3 1.4"
    assert list(tmp_path.glob(".checkpoints/*")) == []


def test_an_abandoned_run_expires(job, tmp_path):
    job.run(faults={3: "kill"})
    os.utime(kept(tmp_path)[0].parent, (0, 0))
    assert job.run("x") == "2.1"
    assert list(tmp_path.glob(".checkpoints/*")) == []


def test_damaged_replies_cost_one_warning(job, tmp_path):
    job.run(faults={4: "kill"})
    for path, damage in zip(kept(tmp_path), [lambda data: data[:-3], lambda _: b"\xff"], strict=False):
        path.write_bytes(damage(path.read_bytes()))
    done = job.whole()
    assert (done.returncode, done.requests, done.stderr.count("\n"), "damaged" in done.stderr) == (0, 3, 1, True)


# Each is loaded before the program, and kills it: halfway through writing its third reply, or as it removes its folder.
DIES = {
    "sitecustomize.py": """
        import os, pathlib, shutil
        write, written = pathlib.Path.write_bytes, []
        def die(*_, **__):
            os.kill(os.getpid(), 9)
        def write_bytes(path, data):
            written.append(path)
            write(path, data[:20] if len(written) == 3 else data)
            if len(written) == 3:
                die()
        if os.environ["DIES"] == "writing":
            pathlib.Path.write_bytes = write_bytes
        else:
            shutil.rmtree = die
    """,
    "dies.cjs": """
        const fs = require("node:fs");
        const [write, remove, die] = [fs.writeFileSync, fs.rmSync, () => process.kill(process.pid, "SIGKILL")];
        let written = 0;
        function writeFileSync(path, data, options) {
          write(path, ++written === 3 ? data.slice(0, 20) : data, options);
          if (written === 3) die();
        }
        if (process.env.DIES === "writing") fs.writeFileSync = writeFileSync;
        else fs.rmSync = (path, options) => (options?.recursive ? die() : remove(path, options));
        require("node:module").syncBuiltinESMExports();
    """,
}


@pytest.mark.parametrize(("moment", "replies"), [("writing", "1.1 1.2 2.1 2.2"), ("removing", "2.1 2.2 2.3 2.4")])
def test_a_kill_leaves_no_half_reply_and_none_of_a_completed_run(moment, replies, job, patched, tmp_path):
    write(tmp_path, DIES)
    search = os.pathsep.join([str(tmp_path), patched[1].get("PYTHONPATH", "")])
    killed = job.whole(DIES=moment, PYTHONPATH=search, NODE_OPTIONS=f"--require {tmp_path / 'dies.cjs'}")
    done = job.whole()
    assert (killed.returncode, done.stdout.strip(), done.stderr) == (-signal.SIGKILL, replies, "")


def test_a_kill_during_a_claim_costs_the_replies_that_had_not_moved_and_no_warning(job, tmp_path):
    job.run(faults={4: "kill"})
    last = next(path for path in kept(tmp_path) if b"#1.3" in path.read_bytes())
    (last.parent / "claimed").mkdir()
    last.rename(last.parent / "claimed" / last.name)
    done = job.whole()
    assert (done.stdout, done.stderr) == ("1.1 1.2 2.1 2.2\n", "")


def test_a_folder_that_cannot_be_made_costs_one_warning(job, tmp_path):
    (tmp_path / ".checkpoints").write_text("")
    done = job.whole()
    assert (done.stdout, done.stderr.count("\n"), "cannot replay" in done.stderr) == ("1.1 1.2 1.3 1.4\n", 1, True)
