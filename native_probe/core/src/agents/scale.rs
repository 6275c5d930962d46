//! The values of a setting, from those that give least power to those that give most.

/// The values of one step give the same power.
type Step = &'static [&'static str];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scale {
    narrower: &'static [Step],
    usual: Step,
    wider: &'static [&'static str],
}

/// Where a value lies, in steps from having none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    Narrower(usize),
    Usual,
    Wider(usize),
    /// It is not on the scale, and may be wider than any that is.
    Unknown,
}

impl Scale {
    /// Starts from the values that are the same as having none.
    pub const fn usually(usual: Step) -> Self {
        Self { narrower: &[], usual, wider: &[] }
    }

    /// The narrowest comes first.
    pub const fn narrower(self, narrower: &'static [Step]) -> Self {
        Self { narrower, ..self }
    }

    /// Each value is a step, and the widest comes last.
    pub const fn wider(self, wider: &'static [&'static str]) -> Self {
        Self { wider, ..self }
    }

    pub fn position(&self, value: &str) -> Position {
        let has_it = |step: &Step| step.contains(&value);
        if let Some(at) = self.narrower.iter().rev().position(has_it) {
            Position::Narrower(at + 1)
        } else if let Some(at) = self.wider.iter().position(|wider| *wider == value) {
            Position::Wider(at + 1)
        } else if has_it(&self.usual) || self.wider.is_empty() {
            // To a setting that can only hold back, any other value is none.
            Position::Usual
        } else {
            Position::Unknown
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Position::*;
    use super::*;

    #[test]
    fn steps_are_counted_from_the_usual_value() {
        let guard = Scale::usually(&["d"]).narrower(&[&["a"], &["b", "c"]]);
        let found = ["a", "b", "c", "d", "e", "f", "g"]
            .map(|value| guard.wider(&["e", "f"]).position(value));
        assert_eq!(
            found,
            [Narrower(2), Narrower(1), Narrower(1), Usual, Wider(1), Wider(2), Unknown]
        );
        assert_eq!(guard.position("g"), Usual);
    }
}
