//! The order of the solver's kernels. The scratch check reads it, and the host gets it as constants of `Kernel`.

/// A step is the prologue, some substeps and the epilogue. A substep is its start, some sweeps and its end.
#[derive(Clone, Copy)]
pub struct Order<'a> {
    pub prologue: &'a [&'a str],
    pub substep_start: &'a [&'a str],
    pub sweep: &'a [&'a str],
    /// May follow any sweep but the last, to weaken the drives that it found beyond their caps.
    pub retry: &'a [&'a str],
    pub substep_end: &'a [&'a str],
    pub epilogue: &'a [&'a str],
    /// Those of the above that are left out in a world without colliders.
    pub for_colliders: &'a [&'a str],
    /// Those that a team runs for each body with its scratch on the chip, besides the routines.
    pub on_chip: &'a [&'a str],
}

pub const SOLVER: Order = Order {
    prologue: &[
        "begin",
        "aim",
        "load",
        "nearby",
        "collide_scenery",
        "collide_boxes",
        "collide",
        "probe",
        "track",
        "carry",
        "steady",
        "balance",
        "legs",
        "assist",
        "pair",
    ],
    substep_start: &["integrate", "project"],
    sweep: &["sweep", "post"],
    retry: &["integrate", "project"],
    substep_end: &["advance"],
    epilogue: &["settle", "store"],
    for_colliders: &["collide_scenery", "probe"],
    on_chip: &["pair", "integrate", "store"],
};

/// One run of a kernel.
pub struct Pass<'a> {
    pub kernel: &'a str,
    /// Whether it is part of the start of a substep other than the first.
    pub follows_substep: bool,
}

impl<'a> Order<'a> {
    /// Each list, with the name of its constant on the host.
    pub fn lists(&self) -> [(&'static str, &'a [&'a str]); 7] {
        [
            ("PROLOGUE", self.prologue),
            ("SUBSTEP_START", self.substep_start),
            ("SWEEP", self.sweep),
            ("RETRY", self.retry),
            ("SUBSTEP_END", self.substep_end),
            ("EPILOGUE", self.epilogue),
            ("FOR_COLLIDERS", self.for_colliders),
        ]
    }

    /// A step of two substeps of two sweeps, which is enough for every list to follow each that it can follow.
    pub fn short_step(&self, has_colliders: bool, retries: bool) -> Vec<Pass<'a>> {
        let retry = if retries { self.retry } else { &[] };
        let mut lists = vec![(self.prologue, false)];
        for follows_substep in [false, true] {
            lists.push((self.substep_start, follows_substep));
            lists.extend([self.sweep, retry, self.sweep, self.substep_end].map(|list| (list, false)));
        }
        lists.push((self.epilogue, false));
        lists
            .into_iter()
            .flat_map(|(list, follows_substep)| list.iter().map(move |&kernel| Pass { kernel, follows_substep }))
            .filter(|pass| has_colliders || !self.for_colliders.contains(&pass.kernel))
            .collect()
    }
}
