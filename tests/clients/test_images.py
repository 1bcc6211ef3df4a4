"""Images from TypeSafe's SDK and from an MCP client, against what `transformers` answers."""

import base64
import json
import subprocess

import pytest
import typesafe_sdk as typesafe
from built import GAVEL, fetch, serving
from mcp import Client, StdioServerParameters
from tiny import FIXTURES, MODEL

EYES = "eyes:latest"
FILES = FIXTURES.parents[1] / "src-tauri" / "crates" / "picture" / "tests" / "files"
CASES = json.loads((FIXTURES / "expected" / "smolvlm.json").read_text())["cases"]
CASE = next(it for it in CASES if len(it.get("images", [])) > 1 and "answers" in it)
REQUEST = json.loads(CASE["request"]) | {"model": EYES}
PATHS = [FIXTURES / "pictures" / name for name in CASE["images"]]
RED = {"red": {"type": "noul", "instructions": "Is it red?"}}


@pytest.fixture(scope="module")
def server(start_server):
    server = start_server()
    checkpoint = FIXTURES / "checkpoints" / "smolvlm"
    subprocess.run([GAVEL, "import", EYES, checkpoint], env=server.env, check=True)
    return server


@pytest.fixture(params=["zstd", False], ids=["zstd", "plain"])
def sdk(request, server):
    options = {"base_url": server.url, "api_key": "any-key", "compression": request.param}
    with typesafe.TypeSafeClient(model=EYES, **options) as client:
        yield client


def encoded(path):
    return base64.encodebytes(path.read_bytes()).decode()


def assert_as_the_reference(answers):
    for reference in CASE["answers"]:
        answer = answers[reference["id"]]
        yes = answer.get("noul")
        given = list(answer["probabilities"].values()) if yes is None else [1 - yes, yes]
        assert given == pytest.approx(reference["probabilities"], abs=1e-3)


def test_the_sdks_parts_and_inline_assets_give_the_references_answers(sdk):
    parts = {f"<{n}>": typesafe.Image(path) for n, path in enumerate(PATHS)}
    inline = {
        f"<{n}>": {"type": "image", "format": "png", "data_base64": encoded(path)}
        for n, path in enumerate(PATHS)
    }
    for options in ({"assets": parts}, {"extra_body": {"assets": inline}}):
        reply = sdk.system_one(REQUEST["state"], REQUEST["questions"], **options)
        assert_as_the_reference({name: it.model_dump() for name, it in reply.answers.items()})


def test_an_image_may_be_the_state_or_stand_in_it(sdk, server):
    paths = [FILES / "baseline.jpg", FILES / "lossless.webp"]
    first, second = map(typesafe.Image, paths)
    for state, in_words, count in [
        (first, "image 1", 1),
        ({"old": first, "new": f"See {second}."}, {"old": "image 1", "new": "See image 2."}, 2),
    ]:
        with sdk.attach_assets(second):
            reply = sdk.system_one(state, RED)
        images = [encoded(path) for path in paths[:count]]
        request = {"model": EYES, "state": in_words, "questions": RED, "images": images}
        native = json.loads(fetch(f"{server.url}/api/decide", request))
        assert reply.nouls["red"].noul == native["answers"]["red"]["noul"]


def test_the_sdk_shows_why_an_image_was_refused(sdk):
    for model, name, cause in [(EYES, "other.avif", "AVIF"), (MODEL, "rgb.png", f'use "{EYES}"')]:
        with pytest.raises(typesafe.TypeSafeUnprocessableEntityError, match=cause):
            sdk.system_one(typesafe.Image(FILES / name), RED, model=model)


async def decide(client, arguments):
    result = await client.call_tool("decide", arguments)
    return result.content[0].text if result.is_error else result.structured_content


async def offers_files(client):
    return "image_files" in (await client.list_tools()).tools[0].input_schema["properties"]


@pytest.mark.anyio
async def test_mcp_on_stdio_takes_base64_and_files(server):
    command = StdioServerParameters(command=str(GAVEL), args=["mcp"], env=server.env)
    async with Client(command, read_timeout_seconds=120) as client:
        assert await offers_files(client)
        images = {"images": [encoded(PATHS[0])], "image_files": [str(path) for path in PATHS[1:]]}
        assert_as_the_reference((await decide(client, REQUEST | images))["answers"])

        photo = {"image_files": [str(FILES / "photo.webp")]}
        reply = await decide(client, {"model": EYES, "state": "", "preset": "triage"} | photo)
        assert list(reply) == ["model", "answers", "usage", "notice", "images"]
        assert reply["images"][0].items() >= {"width": 3024, "scaled_down": True}.items()

        small = {"image_files": [str(FILES / "rgb.png")]}
        for arguments, cause in [
            ({"images": "abc"}, "an array of strings"),
            ({"images": [f"{server.url}/a.png"]}, "never fetches a URL"),
            ({"image_files": ["rgb.png"]}, "absolute path"),
            ({"image_files": [str(FILES)]}, "absolute path of a file"),
            ({"image_files": [str(FILES / "other.gif")]}, "GIF"),
            (small | {"model": MODEL}, f'use "{EYES}"'),
            (small | {"state": "word " * 9_000}, "longer than this model reads"),
        ]:
            assert cause in await decide(client, REQUEST | arguments)


@pytest.mark.anyio
async def test_mcp_over_http_reads_no_file(server):
    with serving([GAVEL, "mcp", "--http", "127.0.0.1:0"], server.env) as (_, url):
        async with Client(url, read_timeout_seconds=120) as client:
            assert not await offers_files(client)
            assert "only on stdio" in await decide(
                client, REQUEST | {"image_files": [str(PATHS[0])]}
            )
            reply = await decide(client, REQUEST | {"images": [encoded(path) for path in PATHS]})
            assert_as_the_reference(reply["answers"])
