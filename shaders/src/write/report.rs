//! Prints and assertions, which become records in the log.

use super::Writer;
use crate::code::plus;
use crate::log::Site;
use warpcheck_ir::{Message, Span, Value};

impl Writer<'_> {
    pub(super) fn print(&mut self, message: &Message, span: Span) {
        self.record(self.on.clone().as_deref().unwrap_or("true"), message, span, false);
    }

    /// A failed assertion stops the whole workgroup.
    pub(super) fn assert(&mut self, failed: Value, message: &Message, span: Span) {
        let failed = self.while_on(Some(self.value(failed))).unwrap_or_default();
        self.record(&failed, message, span, true);
        self.code.line(format!("if workgroup_any({failed}) {{ return; }}"));
    }

    fn record(&mut self, condition: &str, message: &Message, span: Span, is_assertion: bool) {
        let types = message.args.iter().map(|&arg| self.type_of(arg)).collect();
        let site = self.log.add_site(Site { format: message.format.clone(), types, is_assertion, span });
        self.code.line("log_step += 1u;");
        self.code.open(&format!("if {condition}"));
        self.code.line(format!("let at = open_record({site}u, {}u);", 2 * message.args.len()));
        for (start, &arg) in (0..).step_by(2).zip(&message.args) {
            let words = self.words(arg);
            self.code.line(format!(
                "record({}, {}, {});",
                plus("at", start),
                words[0],
                words.get(1).map_or("0u", |it| it)
            ));
        }
        self.code.close();
    }
}
