//! The text of a run, a comparison and a search.

use crate::diagnostic::counted;
use crate::engine::{Choice, Choices, Execution, Output};
use crate::jobs::compare::{Closeness, ComparisonOutcome, DrawOutcome, inputs_name};
use crate::jobs::fuzz::FuzzOutcome;
use crate::kernel::Key;
use std::fmt;
use warpcheck_ir::Message;

impl Execution {
    /// What the program printed, and then its results and a summary of each buffer that it wrote.
    pub fn summary(&self) -> String {
        let mut text = self.printed.clone();
        // Test files check for what `mlir-runner` prints of the one scalar that `main` may return.
        if let [Output { key: Key::Result(_), array, .. }] = &self.outputs[..]
            && array.shape().is_empty()
        {
            let format = if array.element().is_float() { "%e\n" } else { "%d\n" };
            return text + &Message::render(format, [(array.element(), array.bits(0))]).unwrap_or_default();
        }
        for Output { key, name, array, .. } in self.outputs.iter().filter(|output| output.written) {
            if !text.is_empty() && !text.ends_with('\n') {
                text.push('\n');
            }
            text += &match key {
                Key::Argument(_) => format!("{name}: {}\n", array.summary(64)),
                Key::Result(_) => format!("{key}: {}\n", array.summary(1024)),
            };
        }
        text
    }
}

pub(super) fn constants_flag(constants: &[u32]) -> String {
    let constants: Vec<String> = constants.iter().map(u32::to_string).collect();
    format!("--constants={}", constants.join(","))
}

/// As in `--constants=67,0, 64x48xf32 for %arg0`.
impl fmt::Display for Choices {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let constants = self.constants.as_deref().map(constants_flag);
        let arguments = self.arguments.iter().map(|argument| match &argument.choice {
            Choice::Scalar(value) => format!("{value} for {}", argument.name),
            Choice::Shape(array_type) => format!("{array_type} for {}", argument.name),
        });
        f.write_str(&constants.into_iter().chain(arguments).collect::<Vec<_>>().join(", "))?;
        match self.avoided {
            Some(avoided) => write!(f, " (the first choice gave {} on line {})", avoided.kind, avoided.line),
            None => Ok(()),
        }
    }
}

impl fmt::Display for DrawOutcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", inputs_name(self.draw))?;
        match self.closeness {
            Closeness::Equal => f.write_str("the outputs are equal"),
            Closeness::Within(tolerance) => write!(f, "the outputs agree within {tolerance}"),
            Closeness::Different => f.write_str("the outputs differ"),
            Closeness::Inconclusive => f.write_str("inconclusive, as the kernels need not take these"),
            Closeness::Stopped => f.write_str("a run was stopped"),
        }
    }
}

impl ComparisonOutcome {
    /// All draws in one clause.
    pub fn summary(&self) -> String {
        let is_decisive = |draw: &&DrawOutcome| matches!(draw.closeness, Closeness::Different | Closeness::Stopped);
        let agreeing = self.draws.iter().filter(|draw| draw.closeness != Closeness::Inconclusive).count();
        let text = match self.draws.iter().find(is_decisive) {
            Some(draw) => draw.to_string(),
            None => format!("the outputs agree on {}", counted(agreeing, "draw")),
        };
        if self.choices.is_empty() { text } else { format!("{text}; chose {}", self.choices) }
    }

    /// A sentence for each draw, with `separator` between them.
    pub fn join(&self, separator: &str) -> String {
        self.draws.iter().map(DrawOutcome::to_string).collect::<Vec<_>>().join(separator)
    }
}

impl fmt::Display for FuzzOutcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let FuzzOutcome { seed, tried, inconclusive, .. } = *self;
        if let Some(failure) = &self.failure {
            writeln!(f, "input {tried} of seed {seed} fails, and shrinks to:")?;
            if let Some(constants) = &failure.constants {
                writeln!(f, "  {}", constants_flag(constants))?;
            }
            for (name, array) in &failure.arguments {
                writeln!(f, "  {name}: {}", array.summary(32))?;
            }
            return Ok(());
        }
        let reason = "since the reference has a finding or may leave its range";
        if inconclusive == tried {
            return writeln!(f, "no input proved anything, {reason} on each");
        }
        write!(f, "{} of seed {seed} passed", counted(tried, "input"))?;
        if inconclusive > 0 {
            write!(f, "; {inconclusive} of them proved nothing, {reason}")?;
        }
        writeln!(f)
    }
}
