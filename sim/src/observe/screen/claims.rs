//! The bytes of global memory that workgroups have touched so far. Each worker has its own bitmaps, which
//! are compared when all have finished.
//!
//! No barrier orders two workgroups, so two claims on one byte are a race unless both are of a kind that can be shared.

use crate::memory::{Bitmap, GlobalBuffer, Pages, split_at_pages};
use crate::step::SiteKind;
use rustc_hash::FxHashMap;
use std::ops::Range;
use warpcheck_ir::{Op, Scope, Space, SpecialisedKernel};

const PAGE_BYTES: u64 = 32 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Claim {
    /// Other workgroups may read the bytes too.
    Read,
    /// Other workgroups may update them too: by atomics, or by stores of the buffer's only constant.
    SharedWrite,
    /// No other workgroup may touch them.
    Exclusive,
}

/// What the claims on one buffer mean.
#[derive(Clone, Copy)]
struct Rule {
    bytes: u64,
    /// For each [`Claim`], whether the kernel can make it.
    is_made: [bool; 3],
    /// If all that the kernel writes there is one constant, as for a flag, its size.
    flag_bytes: Option<u32>,
}

/// The rule of each global buffer that a kernel writes.
pub struct ClaimRules(Vec<(u32, Rule)>);

impl ClaimRules {
    pub fn of(kernel: &SpecialisedKernel) -> ClaimRules {
        let has_narrow_atomics =
            kernel.function.body.any(&|op| matches!(op, Op::Atomic(atomic) if atomic.scope < Scope::Device));
        let mut rules = Vec::new();
        for (number, buffer) in kernel.written_globals() {
            let usage = buffer.usage;
            let flag_bytes = size_of_only_constant(kernel, *number).filter(|_| !usage.atomics);
            let shared_write = usage.atomics || flag_bytes.is_some();
            // A workgroup that makes two kinds of claim on a byte takes it for itself.
            let exclusive = (usage.stores && flag_bytes.is_none()) || usage.loads || has_narrow_atomics;
            rules.push((
                *number,
                Rule { bytes: buffer.bytes, is_made: [usage.loads, shared_write, exclusive], flag_bytes },
            ));
        }
        ClaimRules(rules)
    }
}

pub struct Claims(FxHashMap<u32, BufferClaims>);

pub struct BufferClaims {
    rule: Rule,
    pages: Pages<Page>,
}

/// A bitmap for each kind of claim that is made.
type Page = [Option<Bitmap>; 3];

impl Claims {
    pub fn new(rules: &ClaimRules) -> Claims {
        let claims = |rule: Rule| BufferClaims { rule, pages: Pages::new(rule.bytes.div_ceil(PAGE_BYTES) as usize) };
        Claims(rules.0.iter().map(|&(number, rule)| (number, claims(rule))).collect())
    }

    /// `None` for a buffer that the kernel does not write.
    #[inline(always)]
    pub fn of(&self, number: u32) -> Option<&BufferClaims> {
        self.0.get(&number)
    }

    /// Adds the claims of another worker. Gives nothing if they conflict with these.
    pub fn merge(self, other: Claims) -> Option<Claims> {
        for (number, theirs) in other.0 {
            let own = &self.0[&number];
            for (page, maps) in theirs.pages.into_pages() {
                let mut unmerged = Some(*maps);
                let own_maps = own.pages.get_or_init(page, || unmerged.take().expect("it is called once"));
                if unmerged.is_some_and(|maps| !merge_page(own_maps, &maps)) {
                    return None;
                }
            }
        }
        Some(self)
    }

    /// After a clean launch, marks what it wrote as defined.
    pub fn define_written(self, globals: &mut [GlobalBuffer]) {
        for (number, claims) in self.0 {
            let defined = &mut globals[number as usize].region.defined;
            for (page, maps) in claims.pages.into_pages() {
                for map in
                    [Claim::SharedWrite, Claim::Exclusive].into_iter().filter_map(|claim| maps[claim as usize].as_ref())
                {
                    defined.add_page(page as u64 * PAGE_BYTES, map);
                }
            }
        }
    }
}

impl BufferClaims {
    /// Stores of the buffer's only constant agree with each other if they are aligned to this.
    pub fn flag_bytes(&self) -> Option<u32> {
        self.rule.flag_bytes
    }

    /// Whether the kernel makes no claims but [`Claim::SharedWrite`], so that none can conflict.
    #[inline(always)]
    pub fn are_all_shared(&self) -> bool {
        !self.rule.is_made[Claim::Read as usize] && !self.rule.is_made[Claim::Exclusive as usize]
    }

    pub fn claim_for(&self, kind: SiteKind) -> Claim {
        let has_atomic_writes = self.rule.is_made[Claim::SharedWrite as usize] && self.rule.flag_bytes.is_none();
        match kind {
            SiteKind::Load => Claim::Read,
            SiteKind::Store { .. } if self.rule.flag_bytes.is_some() => Claim::SharedWrite,
            SiteKind::Store { .. } => Claim::Exclusive,
            SiteKind::Atomic(_) if !has_atomic_writes => Claim::Read,
            SiteKind::Atomic(_) if kind.is_narrow_atomic(Space::Global) => Claim::Exclusive,
            SiteKind::Atomic(_) => Claim::SharedWrite,
        }
    }

    /// Makes a claim, and tells whether it conflicts with none so far.
    #[inline]
    pub fn claim(&self, bytes: Range<u64>, claim: Claim) -> bool {
        split_at_pages(bytes, PAGE_BYTES).all(|(number, bytes)| {
            let new_page = || {
                self.rule.is_made.map(|is_made| is_made.then(|| Bitmap::new(PAGE_BYTES.min(self.rule.bytes), false)))
            };
            let maps = self.pages.get_or_init(number, new_page);
            let own = maps[claim as usize].as_ref().expect("the kernel makes such claims");
            let is_free = conflicting_maps(maps, claim as usize).all(|map| map.none(bytes.clone()));
            own.put_unshared(bytes, true);
            is_free
        })
    }
}

/// The maps of the claims that one of this kind conflicts with.
#[inline(always)]
fn conflicting_maps(maps: &Page, kind: usize) -> impl Iterator<Item = &Bitmap> {
    let conflicts = move |other: usize| other != kind || kind == Claim::Exclusive as usize;
    maps.iter().enumerate().filter(move |&(other, _)| conflicts(other)).filter_map(|(_, map)| map.as_ref())
}

/// Adds `theirs` to `own`, and tells whether they were free of conflicts.
fn merge_page(own: &Page, theirs: &Page) -> bool {
    let made = || theirs.iter().enumerate().filter_map(|(kind, map)| Some((kind, map.as_ref()?)));
    let is_free = made().all(|(kind, map)| conflicting_maps(own, kind).all(|rival| !rival.intersects(map)));
    for (kind, map) in made() {
        own[kind].as_ref().expect("both have the same rule").add_unshared(0, map);
    }
    is_free
}

fn size_of_only_constant(kernel: &SpecialisedKernel, number: u32) -> Option<u32> {
    let function = &kernel.function;
    let mut stored = Vec::new();
    function.body.walk(&mut |inst| {
        if let Op::Store { access, values, .. } = &inst.op
            && function.constant(access.buffer).is_none_or(|buffer| buffer == u64::from(number))
        {
            stored.extend(values.iter().map(|&value| (function.type_of(value).bytes(), function.constant(value))));
        }
    });
    let first @ (bytes, Some(_)) = *stored.first()? else { return None };
    stored.iter().all(|&store| store == first).then_some(bytes)
}
