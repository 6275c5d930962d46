"""What `make release` and `make reproduce` run, on the miniature."""

import getpass
import hashlib
import json
import platform
import re
import shutil
import sys
import tarfile

import pytest

from memory_ci import __version__

# A build script that lets something about the machine into `syn`.
LEAK = """
fn main() {{
    let out = std::env::var("OUT_DIR").unwrap();
    let leak = format!("{{:?}}", {leak});
    std::fs::write(format!("{{out}}/made.rs"), format!("{{leak:?}}")).unwrap();
}}
"""
UMASK = 'std::process::Command::new("sh").args(["-c", "umask"]).output().unwrap().stdout'


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def test_a_release_describes_its_commit_and_nothing_of_the_machine(miniature, run, tmp_path):
    miniature.write({"dist/manifest.intoto.json.sig": "of an earlier release"})
    miniature.release()
    dist, system = miniature.path / "dist", miniature.nix("eval", "--raw", ".#syn.system").stdout
    sdist = f"memory_ci-{__version__}.tar.gz"
    artifacts = {f"syn-{system}", f"libmemory_ci_probe-{system}.so", sdist}
    artifacts.add(f"memory_ci-{__version__}-py3-none-manylinux_2_28_{platform.machine()}.whl")
    assert contents(dist).keys() == artifacts | {"SHA256SUMS", "manifest.intoto.json"}
    checked = run("sha256sum", "--check", "--strict", "SHA256SUMS", cwd=dist).stdout
    assert set(re.findall(r"(.+): OK", checked)) == artifacts
    run(sys.executable, "-m", "memory_ci", "release", "verify", "dist", cwd=miniature.path)
    with tarfile.open(dist / sdist) as archive:
        assert f"memory_ci-{__version__}/native_probe/Cargo.lock" in archive.getnames()

    text = (dist / "manifest.intoto.json").read_text()
    provenance = json.loads(text)["predicate"]
    build = provenance["buildDefinition"]
    assert provenance["runDetails"] == {"builder": {"id": "urn:memory-ci:builder:host"}}
    assert build["externalParameters"]["source"]["digest"] == {"gitCommit": miniature.revision}
    rustc = run("rustc", "-vV", cwd=tmp_path).stdout
    assert f"host: {build['externalParameters']['target']}\n" in rustc
    assert rustc.startswith(build["internalParameters"]["toolchain"]["rustc"])
    assert {lock["name"]: lock["digest"]["sha256"] for lock in build["resolvedDependencies"]} == {
        name: sha256(miniature.path / name)
        for name in ("flake.lock", "native_probe/Cargo.lock", "requirements/dev.txt")
    }
    assert not re.search(rf'"/| /|\b{getpass.getuser()}\b|\d\d:\d\d', text)


def test_a_second_clone_gives_the_same_release(miniature, run, tmp_path):
    miniature.release()
    clone = miniature.clone(tmp_path / "a clone", "--depth=1")
    clone.git("update-index", "--assume-unchanged", "README.md")
    clone.write({"README.md": "An edit that Git overlooks.\n"})
    release = f"umask 077; exec '{sys.executable}' scripts/pinned-build.py release --builder=host"
    run("sh", "-c", release, cwd=clone.path, env={"TZ": "LINT-14"})
    assert contents(clone.path / "dist") == contents(miniature.path / "dist")


def test_a_wheel_whose_tag_would_be_untrue_is_refused(miniature):
    miniature.edit("scripts/build-artifacts.sh", "linux-gnu.2.28", "linux-gnu.2.34")
    miniature.commit()
    assert "auditwheel gives it manylinux_2_34" in miniature.release(succeeds=False).stderr
    assert not (miniature.path / "dist").exists()


@pytest.mark.parametrize("change", [{"README.md": "edited"}, {"README.md": None}, {"new.md": ""}])
def test_a_dirty_tree_is_refused_and_dist_is_left_alone(miniature, change):
    miniature.write(change | {"dist/earlier": "kept"})
    miniature.git("config", "status.showUntrackedFiles", "no")
    refusal = miniature.release(succeeds=False).stderr
    assert "dirty" in refusal
    assert next(iter(change)) in refusal
    assert contents(miniature.path / "dist") == {"earlier": b"kept"}


def test_both_pairs_are_identical_and_the_recipe_gives_the_same_by_hand(miniature, run, tmp_path):
    lines = re.findall(
        r"^(\w+).* (\w{64})  (.+): (.+)$", miniature.reproduce().stdout, re.MULTILINE
    )
    project = shutil.copytree(miniature.path, tmp_path / "it's a project")
    env = {"ZIG": miniature.nix("eval", "--raw", ".#syn.ZIG").stdout}
    run("bash", project / "scripts/build-artifacts.sh", "out", cwd=tmp_path, env=env)
    assert lines == [
        (builder, sha256(tmp_path / "out" / folder / name), name, "identical")
        for builder in ("Nix", "Cargo")
        for folder, name in (("bin", "syn"), ("lib", "libmemory_ci_probe.so"))
    ]


@pytest.mark.parametrize(
    ("leak", "complaint"),
    [
        ("std::time::SystemTime::now()", "may not be deterministic"),
        ("std::env::current_dir()", "with Cargo differ in syn"),
        ('std::env::var("HOME")', "with Cargo differ in syn"),
        ('std::env::var("TZ")', "with Cargo differ in syn"),
        (UMASK, "with Cargo differ in syn"),
    ],
    ids=["clock", "path", "home", "zone", "umask"],
)
def test_a_build_that_depends_on_its_setting_is_caught(miniature, leak, complaint):
    miniature.link_without_zig()
    miniature.write({"native_probe/cli/build.rs": LEAK.format(leak=leak)})
    assert complaint in miniature.reproduce(succeeds=False).stderr
