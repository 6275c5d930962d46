//! Named fields, from wherever they were written, and the names that facts give a meaning.

/// One `name: value` pair, a table cell under its heading, or an inline `[name:: value]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// In lower case, without spaces, dashes or underscores.
    pub name: String,
    /// One value, or the items of a list.
    pub values: Vec<String>,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Id,
    Key,
    Value,
    Start,
    End,
    Supersedes,
    SupersededBy,
}

impl Field {
    pub fn new(name: &str, value: &str, line: u32) -> Self {
        Self { name: normalise(name), values: vec![value.trim().to_owned()], line }
    }

    pub fn text(&self) -> String {
        self.values.join(", ")
    }

    pub fn role(&self) -> Option<Role> {
        role(&self.name)
    }

    pub fn is_validity(&self) -> bool {
        matches!(self.role(), Some(Role::Start | Role::End))
    }
}

/// Makes `Valid From`, `valid-from`, `validFrom` and `**valid_from**` one name.
pub fn normalise(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn role(normalised: &str) -> Option<Role> {
    Some(match normalised {
        "id" => Role::Id,
        "key" => Role::Key,
        "value" => Role::Value,
        "validfrom" | "validat" => Role::Start,
        "validto" | "validuntil" | "invalidat" => Role::End,
        "supersedes" => Role::Supersedes,
        "supersededby" => Role::SupersededBy,
        _ => return None,
    })
}

pub fn names_validity(name: &str) -> bool {
    matches!(role(&normalise(name)), Some(Role::Start | Role::End))
}

/// Whether a line seems to give a validity field in any syntax, readable or not.
pub fn mentions_validity(line: &str) -> bool {
    let is_mark = |c: char| ":=|".contains(c);
    let named = line.split_inclusive(is_mark).filter(|piece| piece.ends_with(is_mark));
    named.filter_map(|piece| piece.rsplit(['{', '[', '(', ',', ';']).next()).any(names_validity)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_ignore_case_and_separators() {
        for name in ["valid_from", "Valid From", "valid-from", "validFrom", "**VALID_AT**"] {
            assert_eq!(Field::new(name, "", 1).role(), Some(Role::Start), "{name}");
        }
        assert_eq!(Field::new("valid", "", 1).role(), None);
    }

    #[test]
    fn a_mention_is_a_name_before_a_mark() {
        for line in ["  - valid_to: 1", "valid_to = 1", "| a | Valid To |", "a: {b: 1, validAt: 2}"]
        {
            assert!(mentions_validity(line), "{line}");
        }
        for line in ["title: valid from", "It is valid to say: no", "valid_to"] {
            assert!(!mentions_validity(line), "{line}");
        }
    }
}
