//! A version, and what a manifest or a sentence says of it.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    AtLeast,
    Exactly,
    Below,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Version {
    pub bound: Bound,
    /// Its numbers, of which there is at least one.
    pub parts: Vec<u32>,
}

impl Version {
    /// The version that `text` starts with, and the rest.
    pub fn read(text: &str, bound: Bound) -> Option<(Self, &str)> {
        let length = text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len());
        let numbers = text[..length].trim_end_matches('.');
        let parts = numbers.split('.').map(|part| part.parse().ok()).collect::<Option<_>>()?;
        Some((Self { bound, parts }, &text[numbers.len()..]))
    }

    /// Those of a constraint such as `>= 3.10, <4`, `^18 || ^20` or `net8.0`. One that has no
    /// operator is bounded as `usual`. A path, an address or a variable has none.
    pub fn all_in(constraint: &str, usual: Bound) -> Vec<Self> {
        let (mut all, mut operator) = (Vec::new(), "");
        let words = constraint.split([' ', ',', '|', ';']).filter(|word| !word.is_empty());
        for word in words.filter(|_| !constraint.contains(['/', '$'])) {
            let digit = word.find(|c: char| c.is_ascii_digit()).unwrap_or(word.len());
            let (before, number) = word.split_at(digit);
            operator = if before.is_empty() { operator } else { before };
            let bound = match operator.chars().next() {
                Some('>' | '^' | '~') => Some(Bound::AtLeast),
                Some('<') => Some(Bound::Below),
                Some('=') => Some(Bound::Exactly),
                Some('!') => None,
                _ => Some(usual),
            };
            if !number.is_empty() {
                all.extend(bound.and_then(|bound| Some(Self::read(number, bound)?.0)));
                operator = "";
            }
        }
        all
    }

    /// Compares the parts that both have, and at most `significant`.
    pub fn compare(&self, other: &Self, significant: usize) -> std::cmp::Ordering {
        let length = significant.min(self.parts.len()).min(other.parts.len());
        self.parts[..length].cmp(&other.parts[..length])
    }

    /// Java 8 is also written 1.8.
    pub fn of(mut self, key: &str) -> Self {
        if key == "java" && matches!(self.parts[..], [1, _, ..]) {
            self.parts.remove(0);
        }
        self
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let number = Vec::from_iter(self.parts.iter().map(u32::to_string)).join(".");
        match self.bound {
            Bound::AtLeast => write!(f, "{number} or later"),
            Bound::Exactly => f.write_str(&number),
            Bound::Below => write!(f, "below {number}"),
        }
    }
}
