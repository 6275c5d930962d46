//! Whether a new path or heading says what the old one said. Where that is in doubt, it does not.

use crate::agents::location;
use crate::base::dependencies::is_dependency_folder;
use crate::base::fold::fold;
use crate::base::path::RepoPath;
use crate::model::citations::tense::says_gone;

/// Words that put a file out of use. A move may drop one, but never add one.
const RETIRED: &str = "abandoned archive archival attic backup bak bkp broken cemetery copy dead decommissioned defunct \
    deleted deprecated disabled discarded discontinued dormant draft expired former frozen graveyard historic historical history \
    ignored inactive junk legacy mothballed no not obsolete off old orig original outdated parked past paused prev previous \
    quarantine rejected removed retired scratch shelved skip stale sunset superseded suspended temp tmp trash unmaintained \
    unsupported unused wip withdrawn backlog cancelled canceled closed completed done donotuse finished hold icebox later someday \
    zzz alt veraltet archiv ancien obsoleto antiguo viejo archivo arquivo antigo archivio vecchio archief oud архив";
/// The same in scripts that put no space between words.
const RETIRED_ANYWHERE: [&str; 9] =
    ["归档", "歸檔", "废弃", "备份", "旧", "廃止", "アーカイブ", "보관", "폐기"];

/// Each row is one thing that a file can be for. A move may neither add nor drop one.
const PURPOSES: [&str; 16] = [
    "example sample demo template tmpl tpl skeleton boilerplate starter dummy snippet cookbook ejemplo exemplo exemple beispiel",
    "fixture testdata mock fake stub snapshot",
    "test spec e2e testutils testhelpers cypress playwright",
    "bench benchmark",
    "experiment experimental sandbox playground prototype proposal proposed",
    "vendor vendored thirdparty third rdparty external extern deps contrib upstream",
    "generated dist build",
    "dev development",
    "local",
    "staging",
    "prod production",
    "public",
    "private secret",
    "allow allowlist whitelist permitted approved accepted safe enable",
    "never dont donts avoid",
    "deny denied denylist blocked blocklist blacklist forbidden banned disallowed unsafe disable exclude",
];

/// Each row holds alternatives. A move may add or drop one, but not put one in another's place.
const ALTERNATIVES: [&str; 5] = [
    "en de es fr it ja ko pt ru zh",
    "linux macos darwin windows android ios",
    "client server frontend backend",
    "start stop restart",
    "up down",
];
/// For a document these are only subjects, as in `docs/dev/` and `docs/specs/`.
const SUBJECTS: &str = "build dev development spec";

/// Each row holds the extensions of one kind of file.
const FORMATS: [&str; 7] = [
    "md mdx mdc markdown",
    "yml yaml",
    "json jsonc json5",
    "js jsx mjs cjs ts tsx mts cts",
    "cc cpp cxx",
    "htm html",
    "sh bash",
];

/// Words that a heading or a name can gain or lose, and still say the same.
const FILLERS: &str = "a an the and guide section overview";
/// Each row holds headings that say the same, without their spaces.
const SYNONYMS: [&str; 3] = [
    "setup settingup install installing installation quickstart gettingstarted getstarted",
    "config configure configuring configuration",
    "usage howtouse",
];

/// Whether a file or folder plays the same part at `to` as it did at `from`.
pub(super) fn is_same_role(from: &RepoPath, to: &RepoPath) -> bool {
    let (mut old, mut new) = (words(from.as_str()), words(to.as_str()));
    if from.extension().is_some_and(|ending| is_in(FORMATS[0], ending)) {
        old.retain(|word| !is_in(SUBJECTS, word));
        new.retain(|word| !is_in(SUBJECTS, word));
    }
    // `oldrules` and `authbak` are two words each.
    let parts = new.iter().flat_map(|word| {
        old.iter().filter_map(|own| word.strip_prefix(own).or(word.strip_suffix(own)))
    });
    let is_marked = parts.into_iter().any(|part| part.len() > 2 && is_in(RETIRED, part));
    let drops = |one: &[String], other: &[String], row| {
        one.iter().any(|word| is_in(row, word) && !other.contains(word))
    };
    let has = |words: &[String], row: &str| words.iter().any(|word| is_in(row, word));
    let gains = |count: &dyn Fn(&RepoPath) -> usize| count(to) > count(from);
    let count = |words: &[String], word: &String| words.iter().filter(|it| *it == word).count();
    is_same_name(from.name(), to.name())
        && !is_marked
        && !gains_variant_folder(from, to)
        && !ALTERNATIVES.iter().any(|row| drops(&old, &new, row) && drops(&new, &old, row))
        && PURPOSES.iter().all(|row| has(&old, row) == has(&new, row))
        && !new.iter().any(|word| count(&new, word) > count(&old, word) && is_in(RETIRED, word))
        && !RETIRED_ANYWHERE.iter().any(|mark| gains(&|path| path.as_str().matches(mark).count()))
        && !gains(&|path| path.parts().filter(|name| is_set_aside(name)).count())
}

/// Whether a folder gives way to one with its name and more, as `rules` does to `rules.later`.
fn gains_variant_folder(from: &RepoPath, to: &RepoPath) -> bool {
    from.folders().filter(|&old| to.folders().all(|new| new != old)).any(|old| {
        let mut rests = to.folders().filter_map(|new| new.strip_prefix(old));
        rests.any(|rest| rest.starts_with(['.', '-', '_', ' ']))
    })
}

/// A name may be spelt anew, or replaced. But one that gains or loses a part names a variant, in
/// any language: `app.example.yaml`, `deploy.sh.off`, `rules-2019.md`.
fn is_same_name(from: &str, to: &str) -> bool {
    let split = |name: &str| {
        let mut parts = name.trim_start_matches('.').split('.');
        let stem = words(parts.next().unwrap_or_default());
        // A leading number only orders the files of a folder.
        let is_ordinal = |word: &String| word.len() < 4 && word.parse::<u8>().is_ok();
        let stem = stem.into_iter().skip_while(is_ordinal);
        let endings = parts.map(fold).map(|ending| row_of(&FORMATS, &ending).unwrap_or(ending));
        (stem.map(|word| root(&word)).collect::<Vec<_>>(), endings.collect::<Vec<_>>())
    };
    let ((old, old_endings), (new, new_endings)) = (split(from), split(to));
    let holds = |one: &[String], other: &[String]| other.iter().all(|word| one.contains(word));
    let is_variant = holds(&old, &new) || holds(&new, &old);
    let is_negated = ["un", "non", "dis", "de"].iter().any(|prefix| {
        let negates = |one: &[String], other: &[String]| {
            one.iter().any(|word| other.contains(&format!("{prefix}{word}")))
        };
        negates(&old, &new) || negates(&new, &old)
    });
    let numbers = |words: &[String]| words.concat().replace(|c: char| !c.is_numeric(), "");
    let spelling = |words: &[String]| {
        words.iter().filter(|word| !is_in(FILLERS, word)).cloned().collect::<String>()
    };
    old_endings == new_endings
        && from.starts_with('.') == to.starts_with('.')
        && (old.concat() == new.concat()
            || !spelling(&old).is_empty() && spelling(&old) == spelling(&new)
            || !(is_variant || is_negated) && numbers(&old) == numbers(&new))
}

/// Whether a name's very form takes it out of use: `_later`, `.hidden`, `notes~`, `2019`, `v1`.
fn is_set_aside(name: &str) -> bool {
    let is_year = |word: &String| {
        matches!(word.len(), 4 | 6 | 8)
            && word.parse::<u32>().is_ok()
            && (word.starts_with("19") || word.starts_with("20"))
    };
    let is_agents =
        || location::patterns().any(|(.., files)| files.split('/').next() == Some(name));
    // Python's `__init__.py` and Jest's `__tests__` are in use.
    let name = if name.starts_with("__") && name[2..].contains("__") {
        name.trim_matches('_')
    } else {
        name
    };
    name.starts_with('.') && name != ".config" && !is_agents()
        || name.starts_with(['_', '#', '~'])
        || name.ends_with(['~', '_'])
        || name.strip_prefix('v').is_some_and(|rest| rest.starts_with(|c: char| c.is_numeric()))
        || words(name).iter().any(is_year)
        || is_dependency_folder(name)
}

/// Whether the opening of a file tells its reader not to go by it.
pub(super) fn says_retired(opening: &str) -> bool {
    says_gone(opening) || ["do not use", "outdated"].iter().any(|it| fold(opening).contains(it))
}

/// What a heading says: its words in their order, without numbering, decoration or inflection.
pub fn of_heading(heading: &str, is_struck: bool) -> Vec<String> {
    let heading = heading.split("{#").next().unwrap_or(heading);
    let tokens: Vec<_> =
        heading.split_whitespace().filter(|it| it.contains(char::is_alphanumeric)).collect();
    // "2." and "Step 2:" only number a section, but the number in "2 retries" is a statement.
    let is_number = |token: &str| token.chars().all(|c| c.is_numeric() || ".):".contains(c));
    let numbering = match tokens[..] {
        [first, _, ..] if is_number(first) && first.contains(['.', ')', ':']) => 1,
        [first, second, _, ..] if fold(first) == "step" && is_number(second) => 2,
        _ => 0,
    };
    let mut said: Vec<_> = tokens.into_iter().skip(numbering).flat_map(words).collect();
    // "Plan A" is not "Plan".
    let last = said.pop_if(|word| word == "a");
    said.retain(|word| !is_in(FILLERS, word));
    said.extend(last);
    if said.is_empty() {
        said = words(heading);
    }
    let mut said = match row_of(&SYNONYMS, &said.concat()) {
        Some(row) => vec![row],
        None => said.iter().map(|word| root(word)).collect(),
    };
    if is_struck || heading.contains(['❌', '❎', '✗', '✘', '✖', '🚫', '⛔', '🛑', '👎'])
    {
        said.push("not".into());
    }
    said
}

/// The words and numbers of a name or a line, folded. `OldRules2` has three.
pub(super) fn words(text: &str) -> Vec<String> {
    let (mut spaced, mut last) = (String::new(), ' ');
    for c in text.chars() {
        if last.is_lowercase() && c.is_uppercase() || last.is_numeric() != c.is_numeric() {
            spaced.push(' ');
        }
        spaced.push(c);
        last = c;
    }
    let folded = fold(&spaced);
    folded
        .split(|c: char| !c.is_alphanumeric())
        .filter(|it| !it.is_empty())
        .map(Into::into)
        .collect()
}

/// An English word without its ending, so that "deploys", "deploying" and "deployment" are one.
fn root(word: &str) -> String {
    let without = |word: &str, endings: &[&str]| {
        let mut roots = endings.iter().filter_map(|ending| word.strip_suffix(ending));
        roots.find(|root| root.len() >= 3).unwrap_or(word).to_owned()
    };
    let mut root = without(&without(word, &["s"]), &["ment", "ing", "ed", "e"]);
    // "Running" doubles a letter.
    if matches!(root.as_bytes(), [_, _, .., a, b] if a == b && a.is_ascii_alphabetic()) {
        root.pop();
    }
    root
}

fn is_in(row: &str, word: &str) -> bool {
    let own = root(word);
    row.split(' ').any(|known| {
        // A short word has no forms: "notes" is not "not".
        known == word || known.len() > 3 && known.get(..3) == word.get(..3) && root(known) == own
    })
}

fn row_of(rows: &[&str], word: &str) -> Option<String> {
    rows.iter().find(|row| row.split(' ').any(|known| known == word)).map(|&row| row.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The pairs that are judged otherwise than their sign says.
    fn misjudged(table: &str, is_same: impl Fn(&str, &str) -> bool) -> Vec<&str> {
        let is_wrong = |row: &&str| match row.split_once(" != ") {
            Some((old, new)) => is_same(old, new),
            None => row.split_once(" == ").is_none_or(|(old, new)| !is_same(old, new)),
        };
        table.lines().map(str::trim).filter(is_wrong).collect()
    }

    #[test]
    fn a_path_keeps_its_role_or_not() {
        let table = "src/auth.py == src/login/auth.py
            src/auth.py == src/login.py
            docs/rules.md == notes/rules.md
            docs/style.md == .claude/rules/style.md
            docs/CodeStyle.md == docs/02-code-style.md
            docs/style.md == docs/style-guide.md
            src/user_service.js == src/account_service.ts
            ci.yml == ci.yaml
            test/test_a.py == tests/unit/test_a.py
            scripts/backup.sh == tools/backup.sh
            legacy/parser.py == src/parser.py
            notes == handbook
            guide.md == handbook.md
            docs/api.md == docs/dev/specs/api.md
            src/a.test.ts == src/__tests__/a.test.ts
            src/a.h == include/a.h
            docs/a.md == docs/en/a.md
            docs/en/a.md != docs/fr/a.md
            start.sh != stop.sh
            rules/a.md != rules-vanha/a.md
            src/auth.py != src/oldauth.py
            src/auth.py != 3rdparty/auth.py
            plans/a.md != plans/done/a.md
            guide.md != guide-vanha.md
            docs/rules.md != .stash/rules.md
            docs/rules.md != archive/rules.md
            docs/rules.md != docs/Archived/rules.md
            docs/rules.md != docs/OldStuff/rules.md
            docs/rules.md != docs/归档/rules.md
            docs/rules.md != docs/2019/rules.md
            docs/rules.md != docs/v1/rules.md
            docs/rules.md != _later/rules.md
            docs/rules.md != docs/_rules.md
            docs/rules.md != docs/rules.md~
            docs/rules.md != docs/rules-vanha.md
            docs/rules.md != docs/rules.fr.md
            docs/rules.md != docs/rules2.md
            docs/rules.md != docs/rules.txt
            deploy.sh != deploy.sh.whatever
            deploy.sh != .deploy.sh
            archive.py != archive/archive.py
            config/app.yaml != examples/app.yaml
            config/app.yaml != tests/fixtures/app.yaml
            app.example.yaml != app.yaml
            .env != .env.sample
            envs/staging/main.tf != envs/prod/main.tf
            allowed-hosts.txt != blocked-hosts.txt
            trusted.txt != untrusted.txt
            python2.md != python3.md
            rules != rules.off";
        let wrong = misjudged(table, |old, new| is_same_role(&old.into(), &new.into()));
        assert_eq!(wrong, [""; 0]);
    }

    #[test]
    fn a_heading_says_the_same_or_not() {
        let table = "Setup == Installation
            2. Deploy == 3. Deployment
            Step 1: Run tests == 🚀 Running the tests
            Build & release == Build and release
            Allowed commands != Forbidden commands
            Allowed commands != Disallowed commands
            Allowed commands != Allowed commands (until 2020)
            Allowed commands != Commands
            Commands != ❌ Commands
            Erlaubte Befehle != Verbotene Befehle
            Python 2 != Python 3
            3 retries != 5 retries
            Plan A != Plan
            Overview != Guide
            Do != Don't
            Staging to production != Production to staging";
        let wrong = misjudged(table, |old, new| of_heading(old, false) == of_heading(new, false));
        assert_eq!(wrong, [""; 0]);
    }
}
