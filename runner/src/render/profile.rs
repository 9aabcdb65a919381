//! Profiles as text: their totals side by side, and then each one's loops and worst lines.

use super::diagnostics::printable;
use super::table::table;
use crate::diagnostic::{Location, counted};
use crate::jobs::profile::{BankConflict, KernelProfile, LaunchCounts, LineCounts, MemoryCounts, Totals};
use std::cmp::Reverse;

/// The most characters of an op that a table quotes.
const CODE_WIDTH: usize = 44;
/// The most passes of a conflict that are drawn.
const DRAWN_PASSES: usize = 8;
/// How many of the worst lines get a drawing.
const DRAWN_CONFLICTS: usize = 3;

const TOTALS_HEAD: [&str; 6] = ["matrix", "memory", "other", "barriers", "bank passes", "global transactions"];

/// One column for each profile.
pub fn profile_summary(profiles: &[KernelProfile]) -> String {
    let of_launches = |profile: &KernelProfile, show: fn(&LaunchCounts) -> String| match &profile.launches[..] {
        [only] => show(only),
        _ => "see below".to_owned(),
    };
    type Row<'a> = (&'a str, &'a dyn Fn(&KernelProfile) -> String);
    let rows: [Row; 11] = [
        ("chip", &|it| it.target.to_owned()),
        ("launch", &|it| of_launches(it, launch_size)),
        ("workgroup memory", &|it| of_launches(it, |launch| format!("{} bytes", launch.workgroup_bytes))),
        ("occupancy, at most", &|it| of_launches(it, occupancy)),
        ("active lanes", &|it| format!("{:.0}%", 100.0 * it.active_lanes)),
        ("barriers for each subgroup", &|it| {
            share(it.totals.barriers, it.launches.iter().map(|launch| launch.subgroups).sum())
        }),
        ("matrix instructions", &|it| it.totals.matrix_instructions.to_string()),
        ("memory requests", &|it| it.totals.memory_requests.to_string()),
        ("other instructions, roughly", &|it| it.totals.other_instructions.to_string()),
        ("bank passes", &|it| against_ideal(it.totals.bank_passes, it.totals.ideal_bank_passes, 1)),
        ("global transactions", &|it| {
            against_ideal(it.totals.global_transactions, it.totals.ideal_global_transactions, 1)
        }),
    ];
    let mut head = vec![String::new()];
    head.extend(profiles.iter().map(|profile| printable(&profile.file)));
    let row = |(name, cell): Row| std::iter::once(name.to_owned()).chain(profiles.iter().map(cell)).collect::<Vec<_>>();
    table(&head, rows.map(row))
}

impl KernelProfile {
    /// The launches if there are several, the loops, and at most this many `lines` in each list of lines.
    pub fn details(&self, lines: usize) -> String {
        let mut sections = Vec::new();
        if self.launches.len() > 1 {
            sections.push(self.launch_table());
        }
        let wasteful: Vec<_> = self.memory.iter().filter(|counts| counts.transactions > counts.ideal).collect();
        if wasteful.is_empty() {
            sections.push("No access takes more than its ideal.\n".to_owned());
        }
        let mut drawings_left = DRAWN_CONFLICTS;
        for counts in wasteful.iter().take(lines) {
            let mut text = waste(counts);
            if !counts.conflict.is_empty() && drawings_left > 0 {
                text += &draw_conflict(&counts.conflict);
                drawings_left -= 1;
            }
            sections.push(text);
        }
        if wasteful.len() > lines {
            sections.push(format!("{} more take more than their ideal; --lines shows them.\n", wasteful.len() - lines));
        }
        if !self.loops.is_empty() {
            sections.push(self.loop_table(lines));
        }
        sections.push(self.line_table(lines));
        sections.join("\n")
    }

    fn launch_table(&self) -> String {
        let row = |launch: &LaunchCounts| {
            let bytes = launch.workgroup_bytes.to_string();
            [printable(&launch.kernel), launch.count.to_string(), launch_size(launch), bytes, occupancy(launch)]
        };
        table(&["kernel", "launches", "size", "workgroup bytes", "occupancy, at most"], self.launches.iter().map(row))
    }

    fn loop_table(&self, most: usize) -> String {
        let mut loops: Vec<_> = self.loops.iter().collect();
        loops.sort_by_key(|counts| Reverse(issued(&counts.totals)));
        let rows = loops.into_iter().take(most).map(|counts| {
            let start = [quote(&counts.location), counts.iterations.to_string()];
            [&start[..], &cells(&counts.totals, counts.iterations)].concat()
        });
        table(&[&["loops, for one iteration of one subgroup", "iterations"][..], &TOTALS_HEAD].concat(), rows)
    }

    fn line_table(&self, most: usize) -> String {
        let mut lines: Vec<&LineCounts> = self.lines.iter().collect();
        lines.sort_by_key(|counts| Reverse(issued(&counts.totals)));
        let row = |counts: &LineCounts| [&[quote(&counts.location)][..], &cells(&counts.totals, 1)].concat();
        table(&[&["busiest lines, in all"][..], &TOTALS_HEAD].concat(), lines.into_iter().take(most).map(row))
    }
}

/// What a line or a loop is ranked by.
fn issued(totals: &Totals) -> u64 {
    let instructions = totals.matrix_instructions + totals.other_instructions + totals.barriers;
    instructions + totals.bank_passes + totals.global_transactions
}

fn launch_size(launch: &LaunchCounts) -> String {
    let count = |sizes: [u32; 3]| sizes.into_iter().map(u64::from).product::<u64>();
    format!("{} x {} threads", count(launch.grid), count(launch.block))
}

fn occupancy(launch: &LaunchCounts) -> String {
    let occupancy = launch.occupancy;
    let percent = 100 * occupancy.subgroups / occupancy.max_subgroups;
    format!("{} for each {} ({percent}%)", occupancy.workgroups, occupancy.unit)
}

/// The columns of [`TOTALS_HEAD`], each divided by `parts`.
fn cells(totals: &Totals, parts: u64) -> [String; 6] {
    [
        share(totals.matrix_instructions, parts),
        share(totals.memory_requests, parts),
        share(totals.other_instructions, parts),
        share(totals.barriers, parts),
        against_ideal(totals.bank_passes, totals.ideal_bank_passes, parts),
        against_ideal(totals.global_transactions, totals.ideal_global_transactions, parts),
    ]
}

fn share(count: u64, parts: u64) -> String {
    match count {
        0 => "-".to_owned(),
        _ if count.is_multiple_of(parts) => (count / parts).to_string(),
        _ => format!("{:.2}", count as f64 / parts as f64),
    }
}

fn against_ideal(count: u64, ideal: u64, parts: u64) -> String {
    if count == ideal {
        return share(count, parts);
    }
    format!("{} ({:.2}x ideal)", share(count, parts), count as f64 / ideal as f64)
}

fn quote(location: &Location) -> String {
    let mut code: String = printable(&location.code).chars().take(CODE_WIDTH + 1).collect();
    if code.chars().count() > CODE_WIDTH {
        code.pop();
        code.push('…');
    }
    format!("{:>5} | {code}", location.line)
}

fn waste(counts: &MemoryCounts) -> String {
    let MemoryCounts { location, space, requests, transactions, ideal, estimate, .. } = counts;
    let unit = if counts.conflict.is_empty() { "transactions" } else { "bank passes" };
    let requests = counted(*requests as usize, "request");
    let caveat = if *estimate { " (an estimate: the chip's rule for this is unconfirmed)" } else { "" };
    format!(
        "{:>5} | {}\n      = {space} memory: {transactions} {unit} where {ideal} would do, in {requests}{caveat}\n",
        location.line,
        printable(&location.code),
    )
}

/// A column for each run of banks that the same lanes ask for, and a row for each pass.
fn draw_conflict(banks: &[BankConflict]) -> String {
    let runs: Vec<_> = banks.chunk_by(|a, b| a.bank + 1 == b.bank && a.passes == b.passes).collect();
    let mut head = vec!["        lanes at bank".to_owned()];
    head.extend(runs.iter().map(|run| match run {
        [first, .., last] => format!("{}-{}", first.bank, last.bank),
        _ => run[0].bank.to_string(),
    }));
    let passes = banks.iter().map(|bank| bank.passes.len()).max().unwrap_or(0);
    let row = |pass: usize| {
        let cell = |run: &&[BankConflict]| match run[0].passes.get(pass).map(Vec::as_slice) {
            Some([only]) => only.to_string(),
            Some([first, ..]) => format!("{first}+"),
            _ => ".".to_owned(),
        };
        std::iter::once(format!("        pass {}", pass + 1)).chain(runs.iter().map(cell)).collect::<Vec<_>>()
    };
    let mut text = table(&head, (0..passes.min(DRAWN_PASSES)).map(row));
    if passes > DRAWN_PASSES {
        text += &format!("        and so on, to pass {passes}\n");
    }
    text
}
