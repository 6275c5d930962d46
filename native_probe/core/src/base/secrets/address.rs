//! Recognises the password in an address such as `scheme://user:password@host`.

use std::ops::Range;

use super::token::{MAX_LENGTH, looks_random};

const MIN_LENGTH: usize = 8;
/// On a developer's own machine, only a generated password this long is more than a default.
const MIN_LOCAL_LENGTH: usize = 16;

/// Where each password stands that could be real: no placeholder, and no local default.
pub fn find(text: &str) -> impl Iterator<Item = Range<usize>> {
    memchr::memmem::find_iter(text.as_bytes(), "://").filter_map(|at| {
        let start = at + "://".len();
        // With no quote or backslash in it, a password never reaches beyond a JSON string.
        let belongs = |byte: &u8| byte.is_ascii_graphic() && !b"/\"'`\\<>|,".contains(byte);
        let length = text[start..].bytes().take(MAX_LENGTH).take_while(belongs).count();
        let (account, host) = text[start..start + length].rsplit_once('@')?;
        let (user, password) = account.split_once(':')?;
        let host = host.split(|c: char| !c.is_ascii_alphanumeric() && !".-_".contains(c)).next()?;
        let is_generated = || {
            password.len() >= MIN_LOCAL_LENGTH
                && password.bytes().all(|byte| byte.is_ascii_alphanumeric())
                && looks_random(password)
        };
        // In `http://host:8080?to=a@b.org` the colon leads a port.
        let is_port = password
            .trim_start_matches(|c: char| c.is_ascii_digit())
            .starts_with(['?', '#', ')', ']', ';']);
        (!is_port && !is_placeholder(user, password) && (!is_local(host) || is_generated()))
            .then(|| start + user.len() + 1..start + account.len())
    })
}

/// Where each password stands that is not a variable, whether or not it could be real.
pub(super) fn suspects(text: &str) -> impl Iterator<Item = Range<usize>> {
    memchr::memmem::find_iter(text.as_bytes(), "://").filter_map(|at| {
        let start = at + "://".len();
        let ends = |c: char| c.is_ascii_whitespace() || "/\"\\".contains(c);
        let (account, _) = text[start..].split(ends).next()?.rsplit_once('@')?;
        let (user, password) = account.split_once(':')?;
        (!password.is_empty() && !password.starts_with(['$', '<', '{']))
            .then(|| start + user.len() + 1..start + account.len())
    })
}

pub(super) fn is_placeholder(user: &str, password: &str) -> bool {
    const WORDS: &[&str] = &[
        "pass",
        "p@ss",
        "p%40ss",
        "secret",
        "token",
        "change",
        "example",
        "your",
        "placeholder",
        "redacted",
        "sample",
        "dummy",
        "test",
        "xxxx",
        "12345",
        "abc123",
        "...",
        "***",
    ];
    let lower = password.to_ascii_lowercase();
    let kinds = [u8::is_ascii_lowercase, u8::is_ascii_uppercase, u8::is_ascii_digit];
    let is_variable = password.starts_with(['$', '['])
        || password.contains(['{', '('])
        || (password.starts_with('%') && password.ends_with('%'))
        || (password.contains('_') && !password.contains(|c: char| c.is_ascii_lowercase()));
    password.len() < MIN_LENGTH
        || is_variable
        || password.eq_ignore_ascii_case(user)
        || kinds.iter().filter(|kind| password.as_bytes().iter().any(kind)).count() < 2
        || WORDS.iter().any(|word| lower.contains(word))
}

/// This machine, a container's neighbour, or a name that is reserved for examples.
fn is_local(host: &str) -> bool {
    const NAMES: &[&str] = &["localhost", "example", "test", "invalid", "docker"];
    let host = host.trim_end_matches('.');
    !host.contains('.')
        || host.starts_with("127.")
        || host == "0.0.0.0"
        || host.rsplit('.').take(2).any(|label| NAMES.contains(&label))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::digest::Digest;

    fn found(text: &str) -> Vec<&str> {
        find(text).map(|password| &text[password]).collect()
    }

    #[test]
    fn a_password_is_found_however_the_address_is_written() {
        let random = &Digest::of(b"password").to_string()[..20];
        for (before, password, after) in [
            ("`amqp://jobs:", random, "@mq.corp.net:5671/a`"),
            ("redis://:", random, "@10.0.3.7"),
            ("postgres://app:", random, "@localhost/app"),
            ("[db](mysql://app:", &format!("W!n@{}", &random[..6]), "@db.corp.net)."),
        ] {
            assert_eq!(found(&[before, password, after].concat()), [password]);
        }
    }

    #[test]
    fn placeholders_defaults_and_ports_are_none() {
        for text in [
            "postgres://app:Devel0pment@localhost:5432/app",
            "postgres://app:Devel0pment@db:5432/app",
            "postgres://app:Devel0pment@db.example.com/app",
            "postgres://app:$Db2Key@db.corp.net postgres://app:{{Db2Key}}@db.corp.net",
            "postgres://app:DB2_ADMIN_KEY@db.corp.net postgres://app:<Db2 key>@db.corp.net",
            "postgres://app:MyPassword1@db.corp.net postgres://app:********@db.corp.net",
            "https://corp.net:8443?Mail=pat2@corp.net ssh://git@corp.net:2222/a",
            r#"{"a":"https://corp.net:8443","B":"pat2@corp.net"}"#,
        ] {
            assert_eq!(found(text), [""; 0], "{text}");
        }
    }
}
