//! What a hit does besides damage: it takes poise, and stuns.

use bevy::prelude::*;

use crate::{
    rules::{
        access::Resolver,
        agenda::{Dose, GoodsTask, StanceTask, Terms},
        creature::{POISE, flags},
        journal::Fact,
        values::Impact,
    },
    units::CreatureId,
};

/// A hit that is blocked takes no poise, and hyper-armour shrugs one off that is not.
pub fn take_impact(resolver: &mut Resolver, id: CreatureId, impact: &Impact, is_blocked: bool) {
    let (fight, who) = (resolver.fight, resolver.fight.anyone(id));
    if fight.is_dead(who)
        || fight.life(who).is_down()
        || (!is_blocked && fight.effective(who).has_flag(flags::HYPER_ARMOUR))
    {
        return;
    }
    resolver.equip(who);
    let time = if is_blocked { impact.blockstun } else { impact.hitstun };
    if !time.is_zero() && fight.clock.is_realtime() {
        resolver.note(who, || {
            Fact::Said(format!("is in {} for {time}.", if is_blocked { "blockstun" } else { "hitstun" }))
        });
        resolver.agenda.then(GoodsTask::Stance(id, StanceTask::Stun(time)));
    }
    if !is_blocked && impact.poise > 0 && fight.pools(who).poise.max() > 0 {
        resolver.agenda.then(GoodsTask::Give(id, POISE, -impact.poise));
    }
}

/// Its poise has run out. What that means is the library's effect.
pub fn stagger(resolver: &mut Resolver, id: CreatureId) {
    if let Some(def) = resolver.fight.defs.get(|all| &all.effects, flags::STAGGERED) {
        resolver.agenda.then(Dose::task(id, def, Terms::default()));
    }
}
