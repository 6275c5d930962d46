"""`make hooks`, and the hook that it installs, on a real push."""

import shutil

import pytest

from repositories import Link, Repository

FOREIGN = "#!/bin/sh\necho mine\n"


@pytest.fixture
def project(checkout, tmp_path):
    names = ("Makefile", "scripts/require.sh", "scripts/install-hook.sh")
    files = {name: (checkout / name).read_text() for name in names}
    return Repository.create(tmp_path / "a project", files)


@pytest.mark.parametrize("passes", [True, False])
def test_the_hook_decides_a_push_from_any_work_tree(project, run, tmp_path, passes):
    for _again in range(2):
        run("make", "hooks", cwd=project.path)
    project.git("init", "--bare", tmp_path / "remote")
    project.git("worktree", "add", tmp_path / "linked")
    recipe = 'test -z "$$GIT_DIR"' if passes else "false"
    (tmp_path / "linked/Makefile").write_text(f"pre-push:\n\t{recipe}\n")
    run(
        "git", "push", tmp_path / "remote", "HEAD", cwd=tmp_path / "linked/scripts", succeeds=passes
    )
    assert bool(project.git("ls-remote", tmp_path / "remote")) == passes


@pytest.mark.parametrize("hook", [FOREIGN, "", Link("nowhere")])
def test_someone_elses_hook_is_left_as_it_is(project, run, hook):
    project.write({".git/hooks/pre-push": hook})
    before = project.contents()
    assert "make pre-push" in run("make", "hooks", cwd=project.path, succeeds=False).stderr
    assert project.contents() == before


def test_a_folder_that_other_repositories_may_share_is_left_alone(project, run, tmp_path):
    project.git("config", "core.hooksPath", tmp_path / "shared")
    assert "core.hooksPath" in run("make", "hooks", cwd=project.path, succeeds=False).stderr
    assert not (tmp_path / "shared").exists()


def test_a_missing_hooks_folder_is_made(project, run):
    shutil.rmtree(project.path / ".git/hooks", ignore_errors=True)
    run("make", "hooks", cwd=project.path)
    assert "make pre-push" in (project.path / ".git/hooks/pre-push").read_text()
