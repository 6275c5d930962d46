"""The common shapes of keys are found, and Python withholds what `syn` does."""

import base64
import json
import string
import subprocess
import uuid

import pytest
from planting import HEX, MIXED, Secrets, project

from memory_ci.system.redaction import redacted

URL_SAFE, LOWER = MIXED + "-_", string.ascii_lowercase + string.digits


def shapes(new):
    """A key for each variable, as its issuer makes them."""
    text, digits = new.text, string.digits
    parts = (b'{"alg":"HS256","typ":"JWT"}', b'{"role":"service_role"}', new.random.randbytes(32))
    return {
        "ANTHROPIC_API_KEY": f"sk-ant-api03-{text(93, URL_SAFE)}AA",
        "OPENAI_API_KEY": f"sk-proj-{text(156, URL_SAFE)}",
        "GEMINI_API_KEY": f"AIza{text(35, URL_SAFE)}",
        "GROQ_API_KEY": f"gsk_{text(52)}",
        "XAI_API_KEY": f"xai-{text(80)}",
        "DEEPSEEK_API_KEY": f"sk-{text(32, HEX)}",
        "OPENROUTER_API_KEY": f"sk-or-v1-{text(64, HEX)}",
        "CEREBRAS_API_KEY": f"csk-{text(48, LOWER)}",
        "NVIDIA_API_KEY": f"nvapi-{text(64, URL_SAFE)}",
        "REPLICATE_API_TOKEN": f"r8_{text(37)}",
        "TOGETHER_API_KEY": f"tgp_v1_{text(43, URL_SAFE)}",
        "HF_TOKEN": f"hf_{text(34, string.ascii_letters)}",
        "LANGSMITH_API_KEY": f"lsv2_pt_{text(32, HEX)}_{text(10, HEX)}",
        "PINECONE_API_KEY": f"pcsk_{text(6)}_{text(63)}",
        "TAVILY_API_KEY": f"tvly-dev-{text(32)}",
        "GITHUB_TOKEN": f"github_pat_{text(22)}_{text(59)}",
        "SLACK_BOT_TOKEN": f"xoxb-{text(12, digits)}-{text(13, digits)}-{text(24)}",
        "STRIPE_SECRET_KEY": f"sk_live_{text(99)}",
        "SUPABASE_ACCESS_TOKEN": f"sbp_{text(40, HEX)}",
        "SUPABASE_SERVICE_ROLE_KEY": ".".join(
            base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts
        ),
        "FIGMA_API_KEY": f"figd_{text(40, URL_SAFE)}",
        "JIRA_API_TOKEN": f"ATATT3{text(177, URL_SAFE)}={text(8, '0123456789ABCDEF')}",
        "GOOGLE_CLIENT_SECRET": f"GOCSPX-{text(28, URL_SAFE)}",
        "DOCKER_TOKEN": f"dckr_pat_{text(27, URL_SAFE)}",
        # Only the name gives these away.
        "MISTRAL_API_KEY": text(32),
        "COHERE_API_KEY": text(40),
        "AZURE_OPENAI_API_KEY": text(32, HEX),
        "ELEVENLABS_API_KEY": f"sk_{text(48, HEX)}",
        "BRAVE_API_KEY": f"BSA{text(28, URL_SAFE)}",
        "FIRECRAWL_API_KEY": f"fc-{text(32, HEX)}",
        "CONTEXT7_API_KEY": f"ctx7sk-{uuid.UUID(text(32, HEX))}",
        "EXA_API_KEY": str(uuid.UUID(text(32, HEX))),
        "AWS_SECRET_ACCESS_KEY": text(40, MIXED + "+/"),
        "CLOUDFLARE_API_TOKEN": text(40, URL_SAFE),
        "TWILIO_AUTH_TOKEN": text(32, HEX),
        "TELEGRAM_BOT_TOKEN": f"{text(10, digits)}:AA{text(33, URL_SAFE)}",
        "DISCORD_BOT_TOKEN": f"MT{text(24)}.{text(6)}.{text(38, URL_SAFE)}",
        "RESEND_API_KEY": f"re_{text(8)}_{text(24)}",
        "AZURE_CLIENT_SECRET": f"{text(3)}8Q~{text(34, URL_SAFE + '~.')}",
        "DB_PASSWORD": text(20),
    }


@pytest.mark.parametrize(("form", "count"), [("{}={}\n", 40), ("Use {1} there.\n", 24)])
def test_each_shape_is_one_finding(syn, repository, form, count):
    keys = list(shapes(Secrets(0)).items())[:count]
    repository.write({"a.md": "".join(form.format(*key) for key in keys)})
    findings = json.loads(syn(repository, "verify", "--deep", "--json").stdout)["findings"]
    lines = [finding["line"] for finding in findings if finding["code"] == "credential"]
    assert lines == list(range(1, count + 1))


@pytest.mark.parametrize("seed", range(4))
def test_python_withholds_what_syn_does(syn_path, seed):
    new = Secrets(seed)
    lines = [f"{name}={key}, or {key}" for name, key in shapes(new).items()]
    words = "password api_key --token Bearer 密码 curl -u is : = ' \" ` \\n | ** $A ${B} a/b.md é"
    words = [*words.split(), " ", " ", "\n", "db://a:", "@", "plain", new.chosen(), new.text(9)]
    lines += ("".join(new.random.choices(words, k=12)) for _ in range(400))
    text = "\n".join([*project(new, [2, None][seed % 2]).values(), *lines]).replace("\u202e", "")
    # `syn` repeats a command that it does not know.
    echoed = subprocess.run([syn_path, f"<<<\n{text}\n>>>"], capture_output=True, text=True).stderr
    shown = echoed.partition("<<<\n")[2].partition("\n>>>")[0]
    assert shown.count("[withheld]") > 100
    assert shown.splitlines() == redacted(text).splitlines()
