//! Every built-in monster uses each of its playable actions and spells, through the console.

use crate::{
    data::{
        load::{bestiary, builtin},
        schema::{Ability, ActionDef, Activation, Application, Branch, CreatureDef, Destination, Outcome},
    },
    plugin::SkirmishAppExt,
    session::Session,
    units::{Feet, Id},
};

/// No attack of its bearer shows a natural 1, which misses even the dummy, and no damage comes to 0.
const SURE: &str = r#"(effects: {"sure": (modifiers: [(of: attack, lowest_face: 2), (of: damage, at_least: "1")])})"#;

fn run(session: &mut Session, line: &str) -> String {
    session.run(line).unwrap_or_else(|refusal| panic!("{line}: {refusal}")).to_string()
}

fn get(session: &mut Session, path: &str) -> String {
    run(session, &format!("get {path}")).trim().to_owned()
}

fn find(creature: &CreatureDef, id: Id) -> &ActionDef {
    creature.actions.iter().find(|own| own.id == id).unwrap_or_else(|| &builtin().actions[&id])
}

/// Uses `action` on a target that fails every save, and lists what it promises and does not do.
fn check(session: &mut Session, creature: &CreatureDef, action: &ActionDef) -> Vec<String> {
    let steps: Vec<_> =
        action.sequence.first().map_or(vec![action], |way| way.iter().map(|id| find(creature, *id)).collect());
    let had: Vec<_> = steps.iter().flat_map(|step| &step.needs.target_flags).copied().collect();
    for flag in &had {
        run(session, &format!("condition Dummy {flag}"));
    }
    let aimed = steps.iter().any(|step| step.farthest().is_some());
    let subject = if aimed { "Dummy" } else { "Actor" };
    let before = get(session, &format!("{subject}.hp"));
    // Someone who is next to it cannot be pulled any closer.
    if action.any_outcome(|outcome| matches!(outcome, Outcome::Push(feet) if *feet < Feet::ZERO)) {
        run(session, "move Dummy 15 0");
    }
    if action.takes == Some(Activation::AfterHit) {
        run(session, "attack Dummy --by Actor");
    }
    let spot = get(session, "Dummy.x");
    let verb = if matches!(action.takes, Some(Activation::Legendary(_))) { "legendary" } else { "use" };
    let is_aimed_at_a_spot = action.any_outcome(|outcome| *outcome == Outcome::Teleport(Destination::Aim));
    let aim = if is_aimed_at_a_spot {
        "--at 0 10"
    } else if aimed {
        "Dummy"
    } else {
        ""
    };
    // The dummy is held by nobody, and nobody is in sunlight.
    let has_tests = steps.iter().any(|step| step.needs.when.is_some() || step.needs.target.is_some());
    let stood = get(session, "Actor.y");
    let reply = run(session, &format!("{verb} Actor {} {aim} {}", action.id, if has_tests { "--force" } else { "" }));
    let is_sure = |step: &ActionDef| {
        !step.any_outcome(|it| {
            matches!(
                it,
                Outcome::To(..)
                    | Outcome::Sometimes(..)
                    | Outcome::If(Branch { when: Some(_), .. } | Branch { choice: Some(_), .. })
            )
        })
    };
    let moves_hp = |step: &&ActionDef| {
        is_sure(step) && (step.deals_damage() || step.does.iter().any(|it| matches!(it, Outcome::Heal(_))))
    };
    let context = format!("{} {}: {reply}", creature.id, action.id);
    let mut faults = Vec::new();
    let hp_stands = steps.iter().any(moves_hp) && get(session, &format!("{subject}.hp")) == before;
    faults.extend((hp_stands || reply.contains("not automated")).then(|| format!("nothing came of {context}")));
    // Each spell has a scene of its own.
    let mut pending: Vec<_> = action.does.iter().filter(|_| action.spell.is_none()).collect();
    while let Some(outcome) = pending.pop() {
        let happened = match outcome {
            Outcome::Effect(id) | Outcome::Apply(Application { effect: id, .. }) => {
                reply.contains(&builtin().effects[id].title())
            }
            Outcome::Remind(text) => reply.contains(text),
            Outcome::Damage(parts) => {
                parts.iter().flat_map(|part| part.damage_type).all(|name| reply.contains(name.as_str()))
            }
            Outcome::Heal(_) => reply.contains("healed"),
            Outcome::Push(_) => get(session, "Dummy.x") != spot,
            Outcome::Save(save) => {
                pending.extend(&save.failed);
                reply.contains("Dummy fails") && reply.contains(&format!("{} save", save.ability.word().to_uppercase()))
            }
            Outcome::Use(id) => reply.contains(&id.title()),
            Outcome::Teleport(_) => get(session, "Actor.y") != stood,
            Outcome::OnUser(inner) => {
                pending.extend(
                    inner
                        .iter()
                        .filter(|own| matches!(own, Outcome::Effect(_) | Outcome::Apply(_) | Outcome::Teleport(_))),
                );
                continue;
            }
            Outcome::Kill => get(session, "Dummy.life") == "dead",
            Outcome::Strike | Outcome::Attack => reply.contains("attacks") || !aimed,
            Outcome::Zone(_)
            | Outcome::Summon(_)
            | Outcome::Transform(_)
            | Outcome::Contest(_)
            | Outcome::Check(_)
            | Outcome::TempHp(_)
            | Outcome::Cast(_) => reply.lines().count() > 1,
            // These need others on the board, or chance, or leave no line.
            Outcome::To(..)
            | Outcome::Sometimes(..)
            | Outcome::Move(_)
            | Outcome::Mark(..)
            | Outcome::Keep(..)
            | Outcome::Cure(_)
            | Outcome::Release
            | Outcome::Throw(..) => continue,
            // The dummy is a small humanoid with thousands of HP.
            Outcome::If(branch) => {
                let is_humanoid = branch.types.is_empty() || branch.types.contains(&Id::new("humanoid"));
                let has_flag = branch.flags.is_empty() || branch.flags.iter().any(|flag| had.contains(flag));
                // Any other test needs a board of its own, which a scene gives it.
                if branch.when.as_ref().is_some_and(|test| test.to_string() != "not it.mine.inured") {
                    continue;
                }
                let is_chosen = branch.choice.is_none() || branch.choice == action.choices.first().copied();
                let passes = is_humanoid && has_flag && is_chosen && branch.hp_at_most.is_none();
                pending.extend(if passes { &branch.then } else { &branch.otherwise });
                continue;
            }
            // A new kind of outcome fails until it is said here how to tell that it has happened.
            _ => false,
        };
        faults.extend((!happened).then(|| format!("{outcome:?} did not happen for {context}")));
    }
    faults
}

#[test]
fn every_monster_uses_each_playable_action() {
    let mut session = Session::with_plugins(1, |app| _ = app.add_library("sure.ron", SURE).unwrap());
    let saves = Ability::ALL.iter().map(|ability| format!(" saves.{ability}=-99")).collect::<String>();
    run(&mut session, &format!("new Dummy kind=player size=small max_hp=9000 hp=5000 ac=1 x=5{saves}"));
    run(&mut session, "start");
    run(&mut session, "add Dummy");
    let (mut used, mut faults) = (0, Vec::new());
    for creature in bestiary().values() {
        run(&mut session, &format!("add {} name=Actor max_hp=900 hp=500", creature.id));
        run(&mut session, "effect Actor sure");
        let own = creature.actions.iter().filter(|action| action.is_playable()).map(|action| action.id);
        for id in own.chain(creature.knows.iter().chain(creature.innate.keys()).copied()) {
            // A reaction needs something to answer, which its scene gives it. Some spells are only a reminder.
            if !find(creature, id).answers.is_empty() || !find(creature, id).is_playable() {
                continue;
            }
            session.begin_gesture();
            run(&mut session, &format!("seed {used}"));
            faults.extend(check(&mut session, creature, find(creature, id)));
            session.end_gesture();
            run(&mut session, "undo");
            used += 1;
        }
        run(&mut session, "undo 2");
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
    assert!(used > 900, "{used}");
}
