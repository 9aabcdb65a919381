//! Prints and assertions, which become records in the log.

use super::Writer;
use crate::formula::plus;
use crate::log::Site;
use warpcheck_ir::{Message, Span, Value};

impl Writer<'_> {
    pub(super) fn print(&mut self, message: &Message, span: Span) {
        let active = self.active.clone().unwrap_or_else(|| "true".to_owned());
        self.record(&active, message, span, false);
    }

    /// A failed assertion stops the whole workgroup.
    pub(super) fn assert(&mut self, failed: Value, message: &Message, span: Span) {
        let failed = self.and_active(&self.value(failed));
        self.record(&failed, message, span, true);
        self.code.line(format!("if workgroup_any({failed}) {{ return; }}"));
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
