//! Joining, signing in, owning games, and backups.

use serde_json::{Value, json};

use super::{Class, PASSWORD, PICK, Person, cells, encoded, key_of, picker};
use crate::service::Service;
use crate::{Scratch, anygame, assert_fails, json};

fn is_signed_in(class: &Class, person: &Person) -> bool {
    !class.get(person, "session")["account"].is_null()
}

fn change_store(class: &Class, statement: &str) {
    rusqlite::Connection::open(class.scratch.path("data/anygame.sqlite"))
        .unwrap()
        .execute(statement, [])
        .unwrap();
}

#[test]
fn a_class_list_gives_links_that_work_once_and_a_second_import_changes_nothing() {
    let class = Class::new(&[]);
    let list = encoded(
        "class.csv",
        "\u{feff}Name;E-mail\r\n=Zoë;Zoe@School.example\r\nSecond;s2@school.example\r\nNobody;\r\n",
    );
    let imported = class.ask(&class.teacher, "POST /api/class-list", list.clone());
    assert_eq!(imported["skipped"], json!([{ "line": 4, "reason": "it has no login" }]));
    assert_eq!(cells(imported["csv"].as_str().unwrap())[1][..2], ["zoe@school.example", "'=Zoë"]);
    let again = class.ask(&class.teacher, "POST /api/class-list", list);
    assert_eq!((&again["known"], &again["invitations"]), (&json!(2), &json!([])));

    let invitation = &imported["invitations"][0];
    let joining = |password: &str| json!({ "key": key_of(invitation), "password": password });
    class.assert_refused(&Person::default(), "POST /api/join", joining("short"), 422, "from 10 to");
    assert!(is_signed_in(&class, &class.join(invitation)));
    class.assert_refused(
        &Person::default(),
        "POST /api/join",
        joining("another password"),
        403,
        "has been used",
    );
    class.session("POST /api/session", "", &json!({ "login": " ZOE@school.example", "password": PASSWORD }));

    change_store(&class, "UPDATE tokens SET expires = 1 WHERE kind = 0");
    let late = json!({ "key": key_of(&imported["invitations"][1]) });
    class.assert_refused(&Person::default(), "POST /api/invitation", late, 403, "has expired");
}

#[test]
fn a_session_ends_by_signing_out_a_new_password_deactivation_or_time() {
    let class = Class::new(&[]);
    let ann = class.student("ann");
    let credentials = json!({ "login": "ann", "password": PASSWORD });
    let sign_in = || class.session("POST /api/session", "", &credentials);
    let reply = class.exchange("POST /api/session", "X-Forwarded-Proto: https\r\n", &credentials);
    assert!(reply.contains("; HttpOnly; SameSite=Lax; Secure; Path=/api; Max-Age=1209600"), "{reply}");

    let other = sign_in();
    class.ask(&other, "DELETE /api/session", Value::Null);
    assert!(!is_signed_in(&class, &other) && is_signed_in(&class, &ann));

    let token = class.ask(&ann, "POST /api/account/token", Value::Null)["token"].take();
    let command =
        Person { id: ann.id, headers: format!("Authorization: Bearer {}\r\n", token.as_str().unwrap()) };
    assert!(is_signed_in(&class, &command));
    class.assert_refused(
        &ann,
        "PUT /api/account/password",
        json!({ "old": "wrong", "new": PASSWORD }),
        403,
        "is wrong",
    );
    let changed = class.session(
        "PUT /api/account/password",
        &ann.headers,
        &json!({ "old": PASSWORD, "new": PASSWORD }),
    );
    assert_eq!([&ann, &command, &changed].map(|each| is_signed_in(&class, each)), [false, false, true]);

    let reset = class.join(&json(&["invite", "ann", "--data", &class.scratch.path("data")]));
    assert!(!is_signed_in(&class, &changed) && is_signed_in(&class, &reset));
    let set_active = |active: bool| {
        class.ask(&class.teacher, &format!("PUT /api/accounts/{}", ann.id), json!({ "active": active }))
    };
    set_active(false);
    class.assert_refused(&Person::default(), "POST /api/session", credentials.clone(), 403, "deactivated");
    set_active(true);
    assert!(!is_signed_in(&class, &reset));

    let last = sign_in();
    change_store(&class, "UPDATE tokens SET expires = 1");
    assert!(!is_signed_in(&class, &last));
}

#[test]
fn guessing_is_limited_by_login_and_address_and_another_site_cannot_use_the_cookie() {
    let class = Class::new(&["--allow-host", "games.example"]);
    let from = |address: &str| Person { id: 0, headers: format!("X-Forwarded-For: 10.0.0.1, {address}\r\n") };
    let attempt = |address, password: &str| {
        class
            .request(&from(address), "POST /api/session", json!({ "login": "teacher", "password": password }))
            .0
    };
    assert_eq!([(); 10].map(|()| attempt("192.0.2.1", "a wrong guess")), [403; 10]);
    assert_eq!([attempt("192.0.2.1", PASSWORD), attempt("192.0.2.2", PASSWORD)], [429, 200]);
    let lured =
        Person { id: 0, headers: format!("{}Origin: https://elsewhere.example\r\n", class.teacher.headers) };
    class.assert_refused(&lured, "POST /api/invitations", Value::Null, 403, "own pages");
}

#[test]
fn the_operators_token_still_works_and_a_teacher_cannot_lock_themselves_out() {
    let class = Class::new(&[]);
    let operator = Person { id: 0, headers: "Authorization: Bearer sesame\r\n".to_owned() };
    class.ask(&operator, "PUT /api/games/mine", json!({ "rulesheet": PICK }));
    assert_eq!(class.get(&operator, "accounts")["total"], 1);
    class.assert_refused(&operator, "GET /api/practice", Value::Null, 403, "needs an account");
    let own = format!("PUT /api/accounts/{}", class.teacher.id);
    class.assert_refused(&class.teacher, &own, json!({ "teacher": false }), 409, "lock you out");
}

#[test]
fn games_matches_and_players_have_owners_and_the_store_has_no_key() {
    let class = Class::new(&[]);
    let ann = class.student("ann");
    class.assert_refused(&ann, "PUT /api/games/chess", json!({ "rulesheet": PICK }), 403, "somebody else's");
    class.ask(&ann, "PUT /api/games/first", json!({ "rulesheet": PICK }));
    class.ask(&class.teacher, "PUT /api/games/first", json!({ "rulesheet": PICK, "description": "Seen." }));
    class.ask(&ann, "POST /api/games/first/rename", json!({ "name": "second" }));
    class.ask(&class.teacher, "PUT /api/players/keen", json!({ "player": "uct" }));
    let created = class.ask(
        &ann,
        "POST /api/matches",
        json!({ "game": "second", "seats": { "a": { "kind": "person" }, "b": { "kind": "friend" } } }),
    );
    let owners = class.get(&ann, "games/second/ownership");
    let found = [
        &owners,
        &owners["versions"][0],
        &owners["versions"][1],
        &owners["matches"][0],
        &owners["players"][0],
    ];
    assert_eq!(
        found.map(|each| each["owner"].as_str().unwrap()),
        ["ann", "teacher", "ann", "ann", "teacher"]
    );
    class.ask(&ann, &format!("POST /api/matches/{}/abort", created["match"]["id"]), Value::Null);

    json(&["backup", &class.scratch.path("copy"), "--data", &class.scratch.path("data")]);
    let file = String::from_utf8_lossy(&std::fs::read(class.scratch.path("copy/anygame.sqlite")).unwrap())
        .into_owned();
    let cookie = ann.headers.trim().rsplit('=').next().unwrap();
    assert!(file.contains("$argon2id$"));
    for secret in
        [created["keys"]["a"].as_str().unwrap(), created["creator_key"].as_str().unwrap(), cookie, PASSWORD]
    {
        assert!(!file.contains(secret), "{secret}");
    }
}

#[test]
fn a_backup_of_a_running_server_can_be_served_and_overwrites_nothing() {
    let mut class = Class::new(&[]);
    let (data, copy) = (class.scratch.path("data"), class.scratch.path("backups/first"));
    class.assign("Kept", json!(["random"]), 1);
    assert_eq!(json(&["backup", &copy, "--data", &data])["files"], 2);
    assert_fails(&["backup", &copy, "--data", &data], 1, "exists already");
    assert_fails(&["backup", &format!("{data}/games/copy"), "--data", &data], 1, "cannot be inside");
    assert_fails(
        &["backup", &class.scratch.path("none"), "--data", &class.scratch.path("typo")],
        1,
        "has no data",
    );
    assert_eq!(std::fs::read_dir(format!("{data}/games")).unwrap().count(), 1);
    class.server = Service::of(&["serve", "--accounts", "--port", "0", "--data", &copy]);
    assert_eq!(class.get(&class.teacher, "assignments")["assignments"][0]["name"], "Kept");
    assert_eq!(class.get(&class.teacher, "games/pick")["roles"], json!(["a", "b"]));
}

#[test]
fn without_a_sandbox_an_upload_is_refused_with_the_reason() {
    let mut class = Class::new(&[]);
    let options = ["serve", "--accounts", "--port", "0", "--data", &class.scratch.path("data")];
    class.server.child.kill().unwrap();
    class.server.child.wait().unwrap();
    class.server = Service::start(anygame().args(options).env("PATH", "").env_remove("ANYGAME_PYTHON"));
    let upload = json!({ "files": [encoded("player.js", &picker(1))] });
    class.assert_refused(
        &class.teacher,
        "POST /api/submissions",
        upload,
        503,
        "takes no such upload, because",
    );
    assert_eq!(class.get(&class.teacher, &format!("accounts/{}/submissions", class.teacher.id))["total"], 0);
}

#[test]
fn without_accounts_nobody_signs_in_and_the_page_does_not_offer_it() {
    let server = crate::server::serve(&Scratch::new(), &[]);
    let (status, reply) = server.request("POST /api/session", "", r#"{"login":"a","password":"b"}"#);
    assert!(status == 404 && reply.contains("--accounts"));
    assert!(server.request("GET /", "", "").1.contains("<body>"));
}
