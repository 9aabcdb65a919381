//! Puts a deadlock into words: who waits for what.

use super::Context;
use crate::exec::{MbarrierState, Stall, StalledOn};
use warpcheck_ir::{Finding, FindingKind};

/// `who` is a thread of the first stall.
pub fn describe(context: Context, stalls: &[Stall], who: &str) -> Finding {
    let message = match stalls[0].on {
        StalledOn::Barrier { id, .. } => format!("{who} waits at barrier {id}, and no thread is left to arrive there"),
        StalledOn::Mbarrier { .. } => format!("{who} waits for a phase of an mbarrier that cannot end"),
    };
    let mut finding = Finding::new(FindingKind::Hang, message);
    for Stall { on, waiting, span } in stalls {
        let first = context.describe_lane(waiting.first().unwrap_or(0));
        let count = waiting.count();
        let waiters =
            if count == 1 { format!("{first} waits") } else { format!("{count} threads from {first} on wait") };
        finding = finding.label(*span, format!("{waiters} {}", awaited(on)));
    }
    match stalls[0].on {
        StalledOn::Mbarrier { state: Some(state), .. } if stalls[0].on.lacks_only_bytes() => with_bytes(finding, state),
        StalledOn::Mbarrier { state: Some(_), .. } => {
            finding.hint("check the count that it is initialised with, and the parity of the wait")
        }
        _ => finding,
    }
}

fn awaited(on: &StalledOn) -> String {
    match *on {
        StalledOn::Barrier { id, arrived, needed } => {
            format!("at barrier {id}, which has {arrived} of its {needed} arrivals")
        }
        StalledOn::Mbarrier { offset, state: None } => {
            format!("for the mbarrier at byte {offset}, which is not initialised")
        }
        StalledOn::Mbarrier { offset, state: Some(state) } => {
            let MbarrierState { phase, expected, expected_bytes, completed_bytes, .. } = state;
            let arrived = expected - state.pending;
            let mut text = format!(
                "for phase {phase} of the mbarrier at byte {offset}, which has {arrived} of its {expected} arrivals"
            );
            if expected_bytes != 0 || completed_bytes != 0 {
                text += &format!(" and {completed_bytes} of its {expected_bytes} bytes");
            }
            text
        }
    }
}

fn with_bytes(mut finding: Finding, state: MbarrierState) -> Finding {
    if let Some(span) = state.expected_at {
        finding = finding.label(span, format!("this brings the expected bytes to {}", state.expected_bytes));
    }
    if let Some(span) = state.completed_at {
        finding = finding.label(span, format!("this brings the copied bytes to {}", state.completed_bytes));
    }
    finding.hint(
        "a phase must expect exactly the bytes of its copies, and a box counts in full even past the tensor's edge",
    )
}
