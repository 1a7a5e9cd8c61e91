// The box that holds a person's name. What is typed there is saved, or marked as not saved.

import { naming } from "./corrections.js";
import { completionOf, nameBox, peopleFitting } from "./parts/namebox.js";
import { labelOf } from "./parts/words.js";
import { getIfThere, Refusal } from "./server/api.js";
import { act, unsaved } from "./server/changes.js";
import { on } from "./server/state.js";

const LONG_NAME = 22; // letters

const keyOf = (person) => `name ${person.id}`;
const saving = new Map(); // by key: `{text}`, for names that are on their way
const everyBox = () => [...document.querySelectorAll(".namebox.own")];
const paintAll = () => everyBox().forEach((box) => box.paint());

/** `next` moves on after Enter. `saved` is given the person's id, which a merge changes. */
export function ownNameBox(person, { label, next, saved }) {
  const box = nameBox({
    label,
    placeholder: "Add a name",
    verb: "Merge",
    except: () => person.id,
    isUnsaved: () => unsaved.has(keyOf(person)),
    choose: (choice) => save(choice),
    leave: (name, byTab) => save({ name }, (signal) => refuseIfUnfinished(name, byTab, signal)),
    next,
  });

  // Text that was only left behind may be half typed, and must not cost anyone their name.
  async function refuseIfUnfinished(name, byTab, signal) {
    if (person.name && !byTab) throw new Refusal("Enter was not pressed.", 400);
    const whole = completionOf(name, await peopleFitting(name, person.id, signal));
    if (whole) throw new Refusal(`Is it short for ${whole.name}?`, 400);
  }

  async function save(choice, check) {
    const [key, pending] = [keyOf(person), { text: choice.name }];
    const done = ({ result }) => (person = { ...person, id: result, name: choice.name });
    const draft = { key, text: choice.name, retry: () => save(choice), done };
    async function request(signal) {
      await check?.(signal);
      return naming(await regrouped(person, signal), choice);
    }
    saving.set(key, pending);
    paintAll();
    const receipt = await act(
      "name",
      request,
      `“${choice.name}” as the name of ${labelOf(person)}`,
      draft,
    );
    if (saving.get(key) === pending) saving.delete(key);
    paintAll();
    if (receipt) saved?.(receipt.result);
  }

  box.paint = () => {
    const key = keyOf(person);
    const text = (saving.get(key) ?? unsaved.get(key))?.text ?? person.name ?? "";
    box.hold(text);
    box.dataset.name = box.title = text;
    box.classList.toggle("long", text.length > LONG_NAME);
    box.classList.toggle("saving", saving.has(key));
    box.classList.toggle("unsaved", unsaved.has(key) && !saving.has(key));
    box.input.ariaInvalid = box.matches(".unsaved");
  };

  /** Take newer facts of the person, but not behind the back of someone who is typing. */
  box.follow = (fresh) => {
    if (!box.isEdited()) person = fresh;
    box.paint();
  };

  box.classList.add("own");
  box.paint();
  return box;
}

/** A running scan may give an unnamed group a new id. The user meant the face that was shown. */
async function regrouped(person, signal) {
  const face = !person.name && (await getIfThere(`faces/${person.cover}`, {}, signal));
  return face?.person && !face.name ? { ...person, id: face.person } : person;
}

on("unsaved", undefined, paintAll);
addEventListener("beforeunload", (event) => {
  if (everyBox().some((box) => box.isEdited())) event.preventDefault();
});
