//! Prints and assertions, which become records in the log.

use super::Writer;
use crate::formula::plus;
use crate::log::Site;
use warpcheck_ir::{Error, Inst, Message, Op, Span, Value};

/// Mesa nests all that follows a `return` in a branch, and lavapipe always takes a branch that is over 80 deep. From
/// this many returns on, the shader tests for that.
const MANY_RETURNS: usize = 32;

#[derive(Default)]
pub struct Assertions {
    /// The flag that says whether an assertion has failed, while its `return` is put off.
    has_failed: Option<String>,
    returns: usize,
}

impl Writer<'_> {
    pub(super) fn print(&mut self, message: &Message, span: Span) {
        let active = self.active.clone().unwrap_or_else(|| "true".to_owned());
        self.record(&active, message, span, false);
    }

    /// A failed assertion stops the whole workgroup. Those with only pure ops between them share one `return`.
    pub(super) fn assert(&mut self, failed: Value, message: &Message, span: Span, later: &[Inst]) {
        let failed = self.and_active(&self.value(failed));
        let (is_first_failure, any_failed) = match self.assertions.has_failed.take() {
            Some(earlier) => (format!("({failed}) && !{earlier}"), format!("{earlier} | workgroup_any({failed})")),
            None => (failed.clone(), format!("workgroup_any({failed})")),
        };
        self.record(&is_first_failure, message, span, true);
        let next_effect = later.iter().find(|inst| !matches!(inst.op, Op::Pure(_)));
        if next_effect.is_some_and(|inst| matches!(inst.op, Op::Check { .. })) {
            self.assertions.has_failed = Some(self.code.temporary("has_failed", &any_failed));
            return;
        }
        self.code.line(format!("if {any_failed} {{ return; }}"));
        self.assertions.returns += 1;
        if self.assertions.returns >= MANY_RETURNS {
            let error = self.log.add_error(Error::unsupported("the adapter cannot run this many assertions").at(span));
            self.code.line(format!("if zero != 0u {{ report_error({error}u); }}"));
        }
    }

    fn record(&mut self, condition: &str, message: &Message, span: Span, is_assertion: bool) {
        let types = message.args.iter().map(|&arg| self.facts.type_of(arg)).collect();
        let site = self.log.add_site(Site { format: message.format.clone(), types, is_assertion, span });
        self.code.line("log_step += 1u;");
        self.code.open(&format!("if {condition}"));
        self.code.line(format!("let at = open_record({site}u, {}u);", 2 * message.args.len()));
        for (start, &arg) in (0..).step_by(2).zip(&message.args) {
            let words = self.words(arg);
            let low = &words[0];
            let high = words.get(1).map_or("0u", String::as_str);
            self.code.line(format!("record({}, {low}, {high});", plus("at", start)));
        }
        self.code.close();
    }
}
