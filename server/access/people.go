package access

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"uuid"

	"cubist/server/catalogue"
)

// A Person is a member of the team.
type Person struct {
	ID     string           `json:"id"`
	Name   string           `json:"name"`
	Role   Role             `json:"role"`
	Login  string           `json:"login,omitzero"` // what the site's proxy calls them
	Joined catalogue.Moment `json:"joined,omitzero"`
}

const personColumns = `id, name, role, login, joined`

func (p *Person) columns() []any { return []any{&p.ID, &p.Name, &p.Role, &p.Login, &p.Joined} }

func (p *Person) save(q catalogue.Queries) error {
	_, err := q.Exec(`INSERT INTO people (`+personColumns+`) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (id) DO UPDATE SET name = $2, role = $3, login = $4`, p.columns()...)
	return err
}

// People lists the owner, and then the others by name.
func (k *Keeper) People() (people []Person) {
	k.mutex.RLock()
	defer k.mutex.RUnlock()
	for id, person := range k.people {
		if id != OwnerID {
			people = append(people, person.value)
		}
	}
	slices.SortFunc(people, func(a, b Person) int { return cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })
	return slices.Insert(people, 0, k.people[OwnerID].value)
}

// Person returns the one with an ID.
func (k *Keeper) Person(id string) (Person, error) {
	k.mutex.RLock()
	defer k.mutex.RUnlock()
	if person := k.people[id]; person != nil {
		return person.value, nil
	}
	return Person{}, ErrUnknown
}

// Add takes in a person with a name, a role and perhaps a login.
func (k *Keeper) Add(p Person) (Person, error) {
	k.changing.Lock()
	defer k.changing.Unlock()
	return k.save(newcomer(p))
}

func newcomer(p Person) Person {
	p.ID, p.Joined = uuid.New().String(), catalogue.Now()
	return p
}

// Change gives a person the name, role and login that are not empty in changes. It ends their visits, so that pages
// come back under the new role.
func (k *Keeper) Change(id string, changes Person) (Person, error) {
	k.changing.Lock()
	defer k.changing.Unlock()
	p, err := k.member(id)
	if err != nil {
		return p, err
	}
	p.Name, p.Role, p.Login = cmp.Or(changes.Name, p.Name), cmp.Or(changes.Role, p.Role), cmp.Or(changes.Login, p.Login)
	return k.save(p)
}

func (k *Keeper) save(p Person) (Person, error) {
	err := k.check(&p)
	if err == nil {
		err = p.save(k.db.Queries)
	}
	if err == nil {
		k.put(k.people, p.ID, p)
	}
	return p, err
}

// Remove takes a person out, with all their links, tokens and invitations.
func (k *Keeper) Remove(id string) error {
	k.changing.Lock()
	defer k.changing.Unlock()
	if _, err := k.member(id); err != nil {
		return err
	}
	err := k.db.Write(func(q catalogue.Queries) error {
		if _, err := q.Exec(`DELETE FROM access_keys WHERE maker = $1 OR person = $1`, id); err != nil {
			return err
		}
		_, err := q.Exec(`DELETE FROM people WHERE id = $1`, id)
		return err
	})
	if err == nil {
		k.drop(k.people, func(p Person) bool { return p.ID == id })
		k.drop(k.keys, func(key Key) bool { return key.Maker == id || key.Person == id })
	}
	return err
}

func (k *Keeper) member(id string) (Person, error) {
	if id == OwnerID {
		return Person{}, Objection("the server’s owner is whoever has its token")
	}
	return k.Person(id)
}

// check tidies a person's name, and makes sure that they cannot be taken for another.
func (k *Keeper) check(p *Person) (err error) {
	if p.Login, err = tidy(p.Login); err != nil {
		return err
	}
	if p.Name, err = tidy(p.Name); err != nil {
		return err
	}
	if p.Name = cmp.Or(p.Name, p.Login); p.Name == "" {
		return Objection("a person needs a name")
	}
	for _, other := range k.People() {
		switch {
		case other.ID == p.ID || other.ID == OwnerID && other.Name == p.Login: // the owner may come through the proxy too
		case p.Login != "" && other.Login == p.Login:
			return Objection(fmt.Sprintf("%s has the login %s already", other.Name, p.Login))
		case strings.EqualFold(other.Name, p.Name):
			return Objection(fmt.Sprintf("somebody here is called %s already", other.Name))
		}
	}
	return checkRole(p.Role, Roles...)
}

func checkRole(role Role, allowed ...Role) error {
	if !slices.Contains(allowed, role) {
		return Objection(fmt.Sprintf("the role is one of %v", allowed))
	}
	return nil
}
