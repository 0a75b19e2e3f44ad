//! Every built-in monster uses each of its playable actions and spells, through the console.

use crate::{
    data::{
        load::{bestiary, builtin},
        schema::{Ability, ActionDef, Activation, CreatureDef, Outcome},
    },
    session::Session,
    units::Id,
};

fn run(session: &mut Session, line: &str) -> String {
    session.run(line).unwrap_or_else(|refusal| panic!("{line}: {refusal}")).to_string()
}

fn get(session: &mut Session, path: &str) -> String {
    run(session, &format!("get {path}")).trim().to_owned()
}

fn find(creature: &CreatureDef, id: Id) -> &ActionDef {
    creature.actions.iter().find(|own| own.id == id).unwrap_or_else(|| &builtin().actions[&id])
}

/// Uses `action` on a target that fails every save, and says whether all that it promises happened.
fn works(session: &mut Session, creature: &CreatureDef, action: &ActionDef) -> bool {
    let steps: Vec<_> =
        action.sequence.first().map_or(vec![action], |way| way.iter().map(|id| find(creature, *id)).collect());
    for flag in steps.iter().flat_map(|step| &step.needs.target_flags) {
        run(session, &format!("condition Dummy {flag}"));
    }
    let aimed = steps.iter().any(|step| step.farthest().is_some());
    let subject = if aimed { "Dummy" } else { "Actor" };
    let before = get(session, &format!("{subject}.hp"));
    let verb = if matches!(action.takes, Some(Activation::Legendary(_))) { "legendary" } else { "use" };
    let reply = run(session, &format!("{verb} Actor {} {}", action.id, if aimed { "Dummy" } else { "" }));
    let moves_hp = |step: &&ActionDef| step.deals_damage() || step.any_outcome(|it| matches!(it, Outcome::Heal(_)));
    if steps.iter().any(moves_hp) && get(session, &format!("{subject}.hp")) == before {
        return false;
    }
    let mut pending: Vec<_> = action.does.iter().filter(|_| action.spell.is_none()).collect();
    while let Some(outcome) = pending.pop() {
        let happened = match outcome {
            Outcome::Effect(id) | Outcome::Apply(crate::data::schema::Application { effect: id, .. }) => {
                reply.to_lowercase().contains(id.as_str())
            }
            Outcome::Remind(text) => reply.contains(text),
            Outcome::If(branch) if branch.hp_at_most.is_some() => continue,
            _ => true,
        };
        if !happened {
            return false;
        }
        pending.extend(outcome.children());
    }
    !reply.contains("not automated")
}

#[test]
fn every_monster_uses_each_playable_action() {
    let mut session = Session::seeded(1);
    let saves = Ability::ALL.iter().map(|ability| format!(" saves.{ability}=-99")).collect::<String>();
    run(&mut session, &format!("new Dummy kind=player size=small max_hp=9000 hp=5000 ac=1 x=5{saves}"));
    run(&mut session, "start");
    run(&mut session, "add Dummy");
    let mut used = 0;
    for creature in bestiary().values() {
        run(&mut session, &format!("add {} name=Actor max_hp=900 hp=500", creature.id));
        let own = creature.actions.iter().filter(|action| action.is_playable()).map(|action| action.id);
        for id in own.chain(creature.knows.iter().chain(creature.innate.keys()).copied()) {
            // A natural 1 misses even this target.
            let worked = (0..4).any(|seed| {
                session.begin_gesture();
                run(&mut session, &format!("seed {}", used * 4 + seed));
                let worked = works(&mut session, creature, find(creature, id));
                session.end_gesture();
                run(&mut session, "undo");
                worked
            });
            assert!(worked, "{} {id}", creature.id);
            used += 1;
        }
        run(&mut session, "undo");
    }
    assert!(used > 900, "{used}");
}
