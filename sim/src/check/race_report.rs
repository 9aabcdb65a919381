//! Describes a race, and what would mend it.

use super::findings::race_key;
use super::order::{IN_FLIGHT, Order};
use super::races::Conflict;
use super::{Event, Findings};
use crate::plan::coordinates;
use warpcheck_ir::{Finding, FindingKind, Geometry, Space, Span};

pub fn report(
    geometry: &Geometry,
    order: &Order,
    passed_over: Option<(u64, Span)>,
    event: &Event,
    conflict: &Conflict,
    findings: &mut Findings,
) {
    let key = race_key(event.site.span, conflict.earlier.span);
    findings.add(key, 1, || describe(geometry, order, passed_over, event, conflict));
}

fn describe(
    geometry: &Geometry,
    order: &Order,
    passed_over: Option<(u64, Span)>,
    event: &Event,
    conflict: &Conflict,
) -> Finding {
    let Conflict { earlier, earlier_thread, thread, offset } = *conflict;
    let who = |workgroup: u64, thread: usize| crate::schedule::describe_thread(geometry, workgroup, thread);
    let (first, second, verb) =
        (who(earlier.workgroup, earlier_thread), who(order.workgroup, thread), event.site.kind.verb());
    let message = format!(
        "{first} {} {} and {second} {verb} it, with nothing to order them",
        earlier.verb,
        event.region.describe(offset)
    );
    let thread_at =
        |thread: usize| format!("thread {:?}", <(u32, u32, u32)>::from(coordinates(thread as u64, geometry.block)));
    let mut finding = Finding::new(FindingKind::DataRace, message);
    finding = if earlier.span == event.site.span && earlier.verb == verb {
        finding.label(earlier.span, format!("each of them {verb} it here"))
    } else {
        finding
            .label(event.site.span, format!("{} {verb} it here", thread_at(thread)))
            .label(earlier.span, format!("{} {} it here", thread_at(earlier_thread), earlier.verb))
    };

    let memory = if event.region.space == Space::Global { "global" } else { "workgroup" };
    let same_moment = earlier.span == event.site.span && earlier.time == order.now;
    match passed_over.filter(|&(time, _)| earlier.time < time) {
        _ if earlier.workgroup != order.workgroup => {
            finding.hint("no barrier orders two workgroups: give each its own elements, or use atomics, or a release and an acquire at device scope")
        }
        _ if earlier.time == IN_FLIGHT => finding.hint("the copy may still be in flight: wait for it, and then pass a barrier before another thread uses it"),
        Some((_, span)) => finding.label(span, format!("this barrier does not fence {memory} memory")).hint(format!("make that barrier fence {memory} memory")),
        None if same_moment => finding.hint("they store different values: let one thread store, or use an atomic"),
        None if earlier.span > event.site.span => {
            finding.hint(format!("if they are in different turns of a loop, a barrier that fences {memory} memory at the end of its body would order them"))
        }
        None => finding.hint(format!("a barrier that fences {memory} memory, just before {} {verb} it, would order them", thread_at(thread))),
    }
}
