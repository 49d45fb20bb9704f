// The whole solver as one kernel, in the order of `solving` in src/sim/schedule/rigid.rs.
//
// A step is cut into parts where ragdolls must hear from each other: each substep's projection, each of its sweeps,
// and the finish. There is a dispatch for each part, but a workgroup none of whose ragdolls touches another takes all
// the parts in the first. The results are the same either way.

@compute @workgroup_size(WORKGROUP_LANES)
fn run_team_solve(@builtin(workgroup_id) workgroup_id: vec3u, @builtin(local_invocation_index) invocation: u32) {
    let levels = join_team(workgroup_id, invocation);
    let parts_per_substep = params.sweeps + 1;
    let finish = params.substeps * parts_per_substep;
    let may_run_ahead = finish < MOST_PARTS_AT_ONCE;
    let is_first = params.part == 0;
    // A workgroup that ran ahead saved nothing, so its `Progress.partners` are still as `begin` left them.
    let has_paused = is_member() && (!may_run_ahead || has(scratch_row(WORK + PROGRESS_AT).x, MEETS_OTHERS));
    if !any_member(has_paused || (is_first && is_member())) { return; }

    copy_tree(invocation);
    if is_member() {
        restore_scratch(is_first);
        if is_first { stage_pair(member.ragdoll, member.body); }
        member_contacts = stored_own_contacts(member.body);
    }
    workgroupBarrier();
    for (var part = params.part; ; part++) {
        let sweep = part % parts_per_substep - 1;
        // The finish writes the first copy for the next step, so it must read the second.
        current.reads_second_copy = (finish - part) % 2 == 0;
        team_agree(levels);
        if sweep < 0 && part > 0 {
            current.substep = part / parts_per_substep - 1;
            if (params.options & OPTION_WEIGH_JOINTS) != 0 { team_weigh_joints(levels); }
            team_advance(levels);
            team_keep_joint_speeds(levels);
        }
        if part == finish { break; }
        current.substep = part / parts_per_substep;
        take_part(sweep, levels);
        storageBarrier();
        if part == params.part {
            var pauses = !is_first || !may_run_ahead;
            if !pauses { pauses = any_member(is_member() && has(get_progress(WORK).partners, MEETS_OTHERS)); }
            if pauses {
                if is_member() { save_scratch(); }
                return;
            }
        }
    }
    storageBarrier();
    for (var round = 0; round < GUARD_ROUNDS; round++) {
        team_guard_limbs(levels);
        team_tally(levels);
    }
    team_settle(levels);
    if is_member() { stage_store(member.ragdoll, member.body); }
}

// A sweep, or the projection if `sweep` is negative.
fn take_part(sweep: i32, levels: i32) {
    var projects = true;
    current.mode = PASS_PLAIN;
    if sweep >= 0 {
        projects = has(params.cap_checks, 1u << u32(sweep));
        let skips_cheap = has(params.cheap_skips, 1u << u32(sweep));
        current.options = select(0, OPTION_CHECK_CAPS, projects) | select(0, OPTION_SKIP_CHEAP, skips_cheap);
        team_sweep(levels);
        current.mode = PASS_RETRY;
    }
    if projects {
        if is_member() { stage_integrate(member.ragdoll, member.body); }
        team_project(levels);
    }
    team_post(levels);
}
