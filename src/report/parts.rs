//! The reports on the parts of a module.

use super::{Explanation, Report, Verdict};

impl Report {
    /// What concerns some of the functions.
    pub fn about(&self, is_wanted: impl Fn(&str) -> bool) -> Self {
        let mut report = self.clone();
        report.rewrites.retain(|rewrite| is_wanted(&rewrite.function));
        if let Some(Explanation { declined, functions }) = &mut report.explanation {
            declined.retain(|declined| is_wanted(&declined.function));
            functions.retain(|function| is_wanted(&function.name));
        }
        if report.outcome == Verdict::Rewritten && report.rewrites.is_empty() && !self.rewrites.is_empty() {
            report.outcome = Verdict::Unchanged;
        }
        report
    }

    /// Adds the report on the next part.
    pub fn absorb(&mut self, part: Self) {
        self.transport = self.transport.take().into_iter().chain(part.transport).min();
        self.outcome = self.outcome.max(part.outcome);
        self.reason = self.reason.take().or(part.reason);
        self.rewrites.extend(part.rewrites);
        self.detours.extend(part.detours);
        self.tuning.extend(part.tuning);
        if let Some(part) = part.explanation {
            let whole = self.explanation.get_or_insert_default();
            whole.declined.extend(part.declined);
            whole.functions.extend(part.functions);
        }
    }
}
