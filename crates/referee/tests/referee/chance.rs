use anygame_referee::SeatKind::{Chance, Person};
use anygame_referee::{Secret, Settings};

use crate::{Script, seated};

/// The person says `go` or `on`, and then a die is rolled, for ever.
const DICE: &str =
    "(role p) (role random) (init asking) (face 1) (face 2) (face 3) (face 4) (face 5) (face 6)
    (<= (legal p go) (true asking)) (<= (legal p on) (true asking)) (<= (legal random noop) (true asking))
    (<= (legal p noop) (not (true asking))) (<= (legal random (roll ?n)) (face ?n) (not (true asking)))
    (<= (next asking) (not (true asking)))";

fn with_dice(seed: u64, secret: Option<u8>) -> Script {
    Script::new(
        DICE,
        Settings { seed, secret: secret.map(|byte| Secret([byte; 32])), ..seated(&[Person, Chance]) },
    )
}

fn roll(script: &mut Script, count: usize) -> String {
    (0..count).for_each(|_| _ = script.play("p", "go", 1));
    script.moves().matches(char::is_numeric).collect()
}

#[test]
fn with_a_secret_the_seed_tells_nothing_of_the_dice() {
    let rolls = |seed, secret| roll(&mut with_dice(seed, secret), 20);
    assert_eq!(rolls(1, Some(7)), rolls(2, Some(7)));
    assert_ne!(rolls(1, Some(7)), rolls(1, Some(8)));
    assert_eq!(rolls(1, None), rolls(1, None));
    assert_ne!(rolls(1, None), rolls(2, None));
}

#[test]
fn secret_dice_are_fair() {
    let rolls = roll(&mut with_dice(0, Some(1)), 1800);
    assert!(('1'..='6').all(|face| (250..350).contains(&rolls.matches(face).count())), "{rolls}");
}

#[test]
fn taking_back_does_not_roll_again_and_stored_rolls_replay_whatever_the_secret() {
    let mut script = with_dice(0, Some(3));
    let rolls = roll(&mut script, 12);
    (0..12).for_each(|_| _ = script.take_back("p", 2).unwrap());
    assert_eq!(roll(&mut script, 12), rolls);
    script.settings.secret = Some(Secret([4; 32]));
    assert_eq!(roll(&mut script.stored_and_restored(0), 0), rolls);
}
