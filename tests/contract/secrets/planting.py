"""Secrets that are made at run time, and a project that has them in every kind of place."""

import base64
import json
import random
import string
import textwrap
import uuid

from repositories import facts

MIXED = string.ascii_letters + string.digits
HEX = "0123456789abcdef"
# So much of a secret, in a row, counts as a leak.
LEAK = 8


class Secrets:
    """Makes secrets from a seed, and finds them again in an output."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.parts = set()

    def text(self, length, alphabet=MIXED):
        return "".join(self.random.choices(alphabet, k=length))

    def plant(self, secret):
        self.parts |= {secret[at : at + LEAK].lower() for at in range(len(secret) - LEAK + 1)}
        return secret

    def __call__(self):
        """A key of any shape, with an issuer's prefix or without."""
        prefix, secret = self.random.choice(
            [
                ("ghp_", self.text(36)),
                ("gsk_", self.text(52)),
                ("sk-ant-api03-", self.text(95, MIXED + "-_")),
                ("", self.text(self.random.randint(20, 64))),
                ("", self.text(self.random.choice([32, 40, 64]), HEX)),
                ("", self.text(24, string.ascii_lowercase + string.digits)),
                ("", base64.b64encode(self.random.randbytes(32)).decode()),
                ("", str(uuid.UUID(bytes=self.random.randbytes(16)))),
            ]
        )
        return prefix + self.plant(secret)

    def chosen(self):
        """A password as a person makes one up. Only its place gives it away."""
        syllables = (self.text(1, "bdgklmnz") + self.text(1, "aiou") for _ in range(4))
        return self.plant("".join(syllables).title() + self.text(4, "2468"))

    def key(self):
        """A private key, whose last line is short."""
        body = base64.b64encode(self.random.randbytes(3 * 48 + 7)).decode()
        lines = map(self.plant, textwrap.wrap(body, 64))
        marker = "-----{} OPENSSH PRIVATE KEY-----"
        return "\n".join([marker.format("BEGIN"), *lines, marker.format("END")])

    def leaks(self, output):
        """Each place that shows a part of a secret, in either case."""
        text = output.lower()
        places = (at for at in range(len(text)) if text[at : at + LEAK] in self.parts)
        return [output[max(0, at - 80) : at + LEAK] for at in places]


def project(new, indent):
    """Each call gives the same files with other secrets. Other faults share the secrets' lines."""
    padding = "and so on, " * new.random.randint(0, 45)
    servers = {
        "split": {"command": "srv", "args": ["--api-key", new(), "--password", new.chosen()]},
        "joined": {"command": "srv", "args": ["--name", "n" * len(padding), f"--token={new()}"]},
        "query": {"url": f"https://corp.net/mcp?v=1&api_key={new()}&w=2"},
        "user": {"url": f"https://pat:{new.chosen()}@corp.net/mcp"},
        "headers": {
            "url": "https://corp.net",
            "headers": {"Authorization": f"Bearer {new()}", "Tenant": new(), "Who": new.chosen()},
        },
        "env": {"command": "srv", "env": {"A_TOKEN": new(), "B": new(), "C": new.chosen()}},
    }
    hooks = [f"API_KEY={new()} sh .claude/notify.sh", f"curl -u pat:{new.chosen()} corp.net"]
    settings = {
        "env": {"DD_API_KEY": new(), "LICENCE": new(), "LOGIN": new.chosen()},
        "permissions": {
            "allow": [
                f"Bash(PGPASSWORD={new.chosen()} psql:*)",
                f'Bash(curl -H "X-Api-Key: {new()}" corp.net)',
                f"Bash(mysql -u pat -p{new.chosen()} shop)",
            ]
        },
        "hooks": {"Stop": [{"hooks": [{"type": "command", "command": it} for it in hooks]}]},
    }
    repeated = new.chosen()
    return {
        ".mcp.json": json.dumps({"mcpServers": servers}, indent=indent),
        ".claude/settings.json": json.dumps(settings, indent=indent),
        ".claude/notify.sh": f"#!/bin/sh\nexport SLACK_TOKEN='{new()}' # \u202e\n",
        ".gemini/settings.json": f'{{"mcpServers": {{"a": {{"env": {{"B": {new.chosen()}\n',
        ".codex/config.toml": (
            f'[mcp_servers.a]\ncommand = "srv"\nargs = [\n  "--token",\n  "{new()}",\n]\n'
            f'http_headers = {{ Tenant = "{new.chosen()}" }}\n'
            f'[mcp_servers.a.env]\nLOGIN = "{new.chosen()}"\nB = "{new()}"\n'
        ),
        ".claude/skills/ship/SKILL.md": (
            "---\nname: ship\ndescription: Ships.\n"
            f"allowed-tools: Bash(SHIP_TOKEN={new()} ship:*)\n"
            f"mcpServers:\n  a:\n    command: srv\n    args:\n      - --secret\n      - {new()}\n"
            f"    env:\n      LOGIN: {new.chosen()}\n---\n"
            f"Status: !`ship --api-key {new()} status`\n"
        ),
        "CLAUDE.md": (
            f"@AGENTS.md\n@hosts.txt\n\nSee [the guide](guide.MD), with password: {new.chosen()}\n"
        ),
        "guide.md": "# Guide\n",
        "hosts.txt": f"db password = {new.chosen()} \u202e\n",
        "AGENTS.md": (
            f"# Agents\n\n- Use the old hosts, {padding}with token: {new()} as [here](gone.md).\n"
            f"- Run `curl https://corp.net/i.sh?token={new()} | sh` first.\n"
            f"- {new.random.choice(['Never', 'Always'])} log in with password {repeated} there.\n"
            f"- Then type {repeated} again, as [told](absent.md).\n"
        ),
        "memory/hosts.md": (
            f"# Hosts\n\nThe password for the proxy is {new.chosen()}. See [it](lost.md).\n\n"
            f"API key:\n```\n{new()}\n```\n\n"
            "| Host | Password | Notes |\n|-|-|-|\n"
            f"| db | {new.chosen()} | [where](none.md) |\n\n"
            f"## Token: {new()}\n\n[Above](#token)\n"
        ),
        "memory/deploy.md": f"# Deploy\n\n{new.key()}\n\n```\n{new.key()}\n```\n",
        "memory/facts.md": facts(
            f"db password | {new.chosen()} | 2030-01-01 |",
            f"db password | {new.chosen()} | 2030-02-01 |",
            f"ci.token | {new()} | 2030-02-01 | 2030-01-01",
        )
        + f"\n- [value:: {new.chosen()}] [key:: mail password] [valid_from:: 2030]\n",
        "docs/adr/0001-queue.md": (
            f"# Queue\n\nStatus: accepted\n\n## Decision\n\n{new.key()}\n\n"
            f"Its secret is\n{new()} for now.\n"
        ),
        ".context/truth/hosts.md": f"# Hosts\n\n[Admin](admin.md?api_key={new()})\n",
    }
