//! Blames a reduction that has extra terms or lacks some, where no wrong term can be paired with a missing one.

use super::graph::{Graph, Input, Kind, Leaf, Move, NodeId};
use super::matching::Matching;
use super::reduction::Reduction;
use super::suspect::Suspect;
use super::terms::Term;
use super::traces::{Access, Address, Point, is_load};
use rustc_hash::FxHashSet;
use warpcheck_ir::Span;

impl Reduction<'_> {
    /// For a reduction that has extra terms, and lacks none.
    pub fn surplus(&self) -> Option<Suspect> {
        let term = self.terms.extra.last()?;
        let graph = self.graph();
        let what = self.evidence.describe_got(term.node);
        let reason =
            |verb| format!("this {verb} {what} into the {}, where the reference has no such term", self.name());
        let mut path = self.terms.path(term.entry);
        let operands = graph[term.node].operands.iter().flat_map(|&operand| graph.chain(operand));
        let is_choice = |&id: &NodeId| graph[id].kind == Kind::Move(Move::Choice);
        let moves = self.moves_above(term.entry).map(|entry| self.terms.got.entries[entry].node);
        if let Some(choice) = moves.chain(operands).find(is_choice) {
            path.push(choice);
            return Some(Suspect::at(graph, &path, reason("lets")).unproven());
        }
        let user = self.blame_user(term.entry, reason("takes")).unproven();
        Some(match self.loops_around(term).first() {
            Some(&span) => Suspect::new(span, reason("loop takes")).unproven().or(user.blame.span, "or this"),
            None => user,
        })
    }

    /// The loops around the op that computes a term, or around its loads.
    fn loops_around(&self, term: &Term) -> Vec<Span> {
        let traces = &self.evidence.candidate.traces;
        let steps = self.terms.got.ancestors(term.entry).map(|entry| &self.graph()[self.terms.got.entries[entry].node]);
        let mut loops = steps.map(|node| traces.loops(node.at));
        loops.find(|loops| !loops.is_empty()).unwrap_or_default().to_vec()
    }

    /// For a reduction that lacks terms.
    pub fn shortfall(&self) -> Option<Suspect> {
        let Matching { missing, want, .. } = self.terms;
        let term = missing.last()?;
        let lack = format!(
            "the {} lacks {} of its {} terms, such as {}",
            self.name(),
            missing.len(),
            want.variables.len(),
            self.evidence.describe_want(term.node)
        );
        let inputs = nearest_inputs(self.evidence.want(), term.node);
        let fetches: Vec<Vec<(Access, Address)>> = inputs.iter().map(|&input| self.fetches(input)).collect();
        let happens = |(load, address): &&(Access, Address)| load.touches(*address);
        for attempts in &fetches {
            if let Some((load, _)) = attempts.first().filter(|_| !attempts.iter().any(|it| happens(&it))) {
                return Some(Suspect::new(load.inst.span, format!("this load is masked off, and {lack}")));
            }
        }
        let loads: Vec<&Access> = fetches.iter().flatten().filter(happens).map(|(load, _)| load).collect();
        if let Some(choice) = self.choice_after(&loads) {
            return Some(Suspect::new(choice, format!("this picks a constant in place of a loaded value, and {lack}")));
        }
        let unfetched: Vec<Input> =
            inputs.into_iter().zip(&fetches).filter(|(_, loads)| loads.is_empty()).map(|(input, _)| input).collect();
        if !unfetched.is_empty() {
            return Some(self.never_fetched(term, &unfetched, &lack));
        }
        Some(self.left_in_other_lanes(&loads, &lack).unwrap_or_else(|| self.dropped(term, &lack)))
    }

    /// The loads from an input's array, in the workgroup that computes the result.
    fn loads_of_array(&self, input: Input) -> Vec<Access> {
        let slicer = &self.evidence.candidate;
        let group = self.graph().origin(self.terms.got.entries[0].node).at.group;
        slicer.traces.accesses(group, is_load, |buffer| slicer.inputs.get(&buffer) == Some(&input.parameter))
    }

    /// Those of them that address the element itself.
    fn fetches(&self, input: Input) -> Vec<(Access, Address)> {
        let with_address = |load: Access| {
            let address = Address { buffer: load.buffer, bit: input.bit };
            load.covers(address).then_some((load, address))
        };
        self.loads_of_array(input).into_iter().filter_map(with_address).collect()
    }

    /// A select that gave this reduction a constant, in the thread and the iteration of one of the loads.
    fn choice_after(&self, loads: &[&Access]) -> Option<Span> {
        let graph = self.graph();
        let traces = &self.evidence.candidate.traces;
        let Matching { got, zeros, .. } = self.terms;
        let follows = |choice: Point, load: &Access| {
            let probe = traces.record(load.at).probe();
            choice.group == load.at.group && traces.latest(probe, choice) == Some(load.at)
        };
        for term in got.constants.iter().chain(zeros) {
            let above = self.moves_above(term.entry).map(|entry| got.entries[entry].node);
            let below = graph[term.node].operands.iter().flat_map(|&operand| graph.chain(operand));
            for node in above.chain(below).map(|id| &graph[id]) {
                let gives_constant = graph[node.origin].kind == Kind::Leaf(Leaf::Constant);
                if node.kind == Kind::Move(Move::Choice)
                    && gives_constant
                    && loads.iter().any(|load| follows(node.at, load))
                {
                    return Some(node.span);
                }
            }
        }
        None
    }

    /// The candidate's terms that the reference takes just before and just after this one.
    fn neighbours(&self, term: &Term) -> [Option<&Term>; 2] {
        let Matching { want, matched, .. } = self.terms;
        let order = |entry: usize| (std::cmp::Reverse(want.entries[entry].depth), entry);
        let before =
            matched.keys().filter(|&&entry| order(entry) < order(term.entry)).max_by_key(|&&entry| order(entry));
        let after =
            matched.keys().filter(|&&entry| order(entry) > order(term.entry)).min_by_key(|&&entry| order(entry));
        [before, after].map(|entry| entry.map(|entry| &matched[entry]))
    }

    fn never_fetched(&self, term: &Term, unfetched: &[Input], lack: &str) -> Suspect {
        let mut loops = self.neighbours(term).into_iter().flatten().map(|neighbour| self.loops_around(neighbour));
        let mut loops = loops.find(|loops| !loops.is_empty()).unwrap_or_default();
        // A loop is not at fault for an array that is loaded outside it.
        let traces = &self.evidence.candidate.traces;
        for &input in unfetched {
            let loads = self.loads_of_array(input);
            let around_loads: FxHashSet<Span> = loads.iter().flat_map(|load| traces.loops(load.at)).copied().collect();
            if loops.iter().any(|span| around_loads.contains(span)) {
                loops.retain(|span| around_loads.contains(span));
            }
        }
        if loops.is_empty() {
            // A loop that never runs still hands on the accumulator's start.
            let nodes = self.terms.got.entries.iter().map(|entry| &self.graph()[entry.node]);
            loops.extend(nodes.filter(|node| node.kind == Kind::Move(Move::LoopPhi)).map(|node| node.span).take(1));
        }
        let Some((&innermost, outer)) = loops.split_first() else { return self.dropped(term, lack).unproven() };
        let suspect = Suspect::new(innermost, format!("no iteration of this loop loads them: {lack}"));
        outer.iter().fold(suspect, |suspect, &span| suspect.or(span, "or this loop"))
    }

    /// The terms were loaded by threads from which no exchange brings anything.
    fn left_in_other_lanes(&self, loads: &[&Access], lack: &str) -> Option<Suspect> {
        let got = &self.terms.got;
        let at = |entry: usize| self.graph()[got.entries[entry].node].at;
        let contributors: FxHashSet<u32> = self.terms.matched.values().map(|term| at(term.entry).lane).collect();
        if loads.iter().any(|load| contributors.contains(&load.at.lane)) {
            return None;
        }
        let loader = loads.first()?.at;
        let size = self.evidence.candidate.traces.group(loader).subgroup_size;
        let nearest = self.terms.matched.values().min_by_key(|term| (at(term.entry).lane ^ loader.lane, term.entry))?;
        let is_same_subgroup = at(nearest.entry).lane / size == loader.lane / size;

        // The exchanges on the way up from the nearest contributor, before and after workgroup memory.
        let reach = |entry: usize| {
            let node = &self.graph()[got.entries[entry].node];
            let sources = node.operands.iter().flat_map(|&operand| {
                let chain = self.graph().chain(operand).map(|id| &self.graph()[id]);
                chain.take_while(|source| !matches!(source.kind, Kind::Move(Move::Store(_))))
            });
            let distance = sources.map(|source| source.at.lane ^ node.at.lane).max();
            distance.filter(|&distance| distance > 0 && node.family() == Some(self.terms.family))
        };
        let way_up: Vec<usize> = got.ancestors(nearest.entry).collect();
        let store = way_up.iter().position(|&entry| matches!(self.kind_at(entry), Kind::Move(Move::Store(_))));
        let (within, between) = way_up.split_at(store.unwrap_or(way_up.len()));
        let level = if is_same_subgroup { within } else { between };
        let exchanges: Vec<usize> = level.iter().copied().filter(|&entry| reach(entry).is_some()).collect();

        // The likeliest is the one that stops just short of the loader.
        let distance = at(nearest.entry).lane ^ loader.lane;
        let falling_short = exchanges.iter().filter(|&&entry| reach(entry) < Some(distance));
        let exchange = falling_short.max_by_key(|&&entry| reach(entry)).or(exchanges.last())?;
        let suspect = self.blame(*exchange, format!("this does not reach all the lanes that hold terms: {lack}"));
        Some(if exchanges.len() == 1 { suspect } else { suspect.unproven() })
    }

    /// The op that takes the term after the gap should have taken the partial result before it too.
    fn dropped(&self, term: &Term, lack: &str) -> Suspect {
        let got = &self.terms.got;
        let [_, Some(next)] = self.neighbours(term) else {
            return self.blame_user(0, format!("this takes an unfinished result: {lack}")).unproven();
        };
        let is_fresh_start = |&entry: &usize| {
            let node = &self.graph()[got.entries[entry].node];
            node.family() == Some(self.terms.family)
                && node.operands.iter().any(|&operand| self.graph()[operand].kind == Kind::Leaf(Leaf::Constant))
        };
        let lane = self.graph()[next.node].at.lane;
        let in_iteration = got.ancestors(next.entry).take_while(|&entry| {
            let node = &self.graph()[got.entries[entry].node];
            node.kind != Kind::Move(Move::LoopPhi) && node.at.lane == lane
        });
        match in_iteration.filter(is_fresh_start).last() {
            Some(entry) => {
                self.blame(entry, format!("this starts from a constant, and not from the earlier terms: {lack}"))
            }
            None => {
                let suspect =
                    self.blame_user(next.entry, format!("this does not take the terms before its own: {lack}"));
                let innermost = self.loops_around(next).into_iter().take(1);
                innermost.fold(suspect.unproven(), |suspect, span| suspect.or(span, "or this loop skips them"))
            }
        }
    }
}

/// The input elements that are the fewest ops away from a term.
fn nearest_inputs(graph: &Graph, term: NodeId) -> Vec<Input> {
    let mut level = vec![term];
    loop {
        let inputs: Vec<Input> = level.iter().filter_map(|&id| graph[id].input()).take(2).collect();
        if !inputs.is_empty() || level.is_empty() {
            return inputs;
        }
        level = level.iter().flat_map(|&id| &graph[id].operands).map(|&operand| graph[operand].origin).collect();
        level.sort_unstable();
        level.dedup();
    }
}
