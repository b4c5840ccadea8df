package access

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"time"
	"uuid"

	"cubist/cube/redact"
	"cubist/server/catalogue"
)

// A Kind says what a key is for.
type Kind string

// The kinds of key.
const (
	Link       Kind = "link"       // opens a page for a guest
	Token      Kind = "token"      // lets a job or a script act for its maker
	Invitation Kind = "invitation" // is good for one session
	Session    Kind = "session"    // is the cookie of its maker's browser
)

// TokenPrefix starts every token that a server gives out, which tells it from the server's own.
const TokenPrefix = "cubist_"

// SessionLife is how long a browser stays signed in.
const SessionLife = 365 * 24 * time.Hour

// A Key lets in whoever has its secret. It never gives more than its maker has at the time.
type Key struct {
	ID      string           `json:"id"`
	Kind    Kind             `json:"-"`
	Maker   string           `json:"maker"`
	Person  string           `json:"person,omitzero"` // whom an invitation signs in, if they are a member already
	Name    string           `json:"name,omitzero"`
	Role    Role             `json:"role,omitzero"`
	Page    string           `json:"page,omitzero"` // of a link: its path below the home, and its query
	Reveal  redact.Reveal    `json:"reveal,omitzero"`
	Created catalogue.Moment `json:"created"`
	Expires catalogue.Moment `json:"expires,omitzero"`

	hash string
}

const keyColumns = `id, kind, hash, maker, person, name, role, page, source, commands, homes, notes, created, expires`

func (key *Key) columns() []any {
	return []any{
		&key.ID, &key.Kind, &key.hash, &key.Maker, &key.Person, &key.Name, &key.Role, &key.Page,
		&key.Reveal.Source, &key.Reveal.Commands, &key.Reveal.Homes, &key.Reveal.Notes, &key.Created, &key.Expires,
	}
}

func (key Key) hasExpired() bool { return !key.Expires.IsZero() && !key.Expires.After(time.Now()) }

// isBacked reports whether a maker may hand out the key.
func (key Key) isBacked(maker Person) bool {
	switch key.Kind {
	case Link:
		return maker.Role.May(Edit)
	case Invitation:
		return maker.Role.May(Administer) || key.Person == maker.ID
	}
	return maker.Role.Covers(key.Role)
}

// hash needs no salt and no stretching, since a secret is 100 random bits.
func hash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// cut gives a key its identity, and returns its secret.
func (key *Key) cut() (secret string) {
	if secret = strings.ToLower(rand.Text()[:20]); key.Kind == Token {
		secret = TokenPrefix + secret
	}
	key.ID, key.hash, key.Created = uuid.New().String(), hash(secret), catalogue.Now()
	return secret
}

// insert also clears out the keys that have expired.
func (key *Key) insert(q catalogue.Queries) error {
	if _, err := q.Exec(`DELETE FROM access_keys WHERE expires BETWEEN 1 AND $1`, key.Created); err != nil {
		return err
	}
	_, err := q.Exec(`INSERT INTO access_keys (`+keyColumns+`)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)`, key.columns()...)
	return err
}

func (key Key) remove(q catalogue.Queries) error {
	_, err := q.Exec(`DELETE FROM access_keys WHERE id = $1`, key.ID)
	return err
}

// Issue makes a link, a token or an invitation. Its secret cannot be had again.
func (k *Keeper) Issue(key Key) (issued Key, secret string, err error) {
	k.changing.Lock()
	defer k.changing.Unlock()
	if err := k.checkKey(&key); err != nil {
		return key, "", err
	}
	secret = key.cut()
	if err := k.db.Write(key.insert); err != nil {
		return key, "", err
	}
	k.drop(k.keys, Key.hasExpired)
	k.put(k.keys, key.hash, key)
	return key, secret, nil
}

func (k *Keeper) checkKey(key *Key) error {
	maker, err := k.Person(key.Maker)
	if err != nil {
		return err
	}
	if !key.isBacked(maker) {
		return Objection("that is more than your own role allows")
	}
	if key.Name, err = tidy(key.Name); err != nil {
		return err
	}
	switch {
	case key.Kind == Link:
		key.Role = Guest
	case key.Kind == Token:
		err = checkRole(key.Role, append([]Role{Uploader, Monitor}, Roles...)...)
	case key.Person != "":
		var p Person
		p, err = k.member(key.Person)
		key.Name, key.Role = p.Name, p.Role
	case key.Name != "":
		err = k.check(&Person{Name: key.Name, Role: key.Role})
	default:
		err = checkRole(key.Role, Roles...)
	}
	return err
}

// Keys lists those of a kind that a visitor may revoke, the newest first: their own, or for an admin all.
func (k *Keeper) Keys(kind Kind, v *Visitor) []Key {
	k.mutex.RLock()
	defer k.mutex.RUnlock()
	keys := []Key{}
	for _, h := range k.keys {
		if key := h.value; key.Kind == kind && !key.hasExpired() && (key.Maker == v.ID || v.May(Administer)) {
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, func(a, b Key) int { return b.Created.Compare(a.Created.Time) })
	return keys
}

// Revoke removes one of [Keeper.Keys], and ends the visits that it let in.
func (k *Keeper) Revoke(kind Kind, v *Visitor, id string) error {
	k.changing.Lock()
	defer k.changing.Unlock()
	isIt := func(key Key) bool { return key.ID == id }
	if !slices.ContainsFunc(k.Keys(kind, v), isIt) {
		return ErrUnknown
	}
	err := Key{ID: id}.remove(k.db.Queries)
	if err == nil {
		k.drop(k.keys, isIt)
	}
	return err
}

// RevokeLinks removes the links to some pages, whoever made them.
func (k *Keeper) RevokeLinks(unwanted func(page string) bool) error {
	k.changing.Lock()
	defer k.changing.Unlock()
	isUnwanted := func(key Key) bool { return key.Kind == Link && unwanted(key.Page) }
	links := k.Keys(Link, &Visitor{Role: Admin})
	err := k.db.Write(func(q catalogue.Queries) (err error) {
		for _, key := range links {
			if isUnwanted(key) {
				err = errors.Join(err, key.remove(q))
			}
		}
		return err
	})
	if err == nil {
		k.drop(k.keys, isUnwanted)
	}
	return err
}

// Accept uses up an invitation, and returns the secret of a session. The name counts if the invitation has none.
func (k *Keeper) Accept(secret, name string) (sessionSecret string, err error) {
	k.changing.Lock()
	defer k.changing.Unlock()
	pass := k.Try(Invitation, secret)
	if pass == nil {
		return "", ErrUnknown
	}
	invitation := pass.Key
	person, isNew := newcomer(Person{Name: cmp.Or(invitation.Name, name), Role: invitation.Role}), invitation.Person == ""
	if isNew {
		err = k.check(&person)
	} else {
		person, err = k.member(invitation.Person)
	}
	if err != nil {
		return "", err
	}
	session := Key{Kind: Session, Maker: person.ID, Expires: catalogue.At(time.Now().Add(SessionLife))}
	sessionSecret = session.cut()
	err = k.db.Write(func(q catalogue.Queries) error {
		return errors.Join(invitation.remove(q), person.save(q), session.insert(q))
	})
	if err != nil {
		return "", err
	}
	if k.drop(k.keys, func(key Key) bool { return key.ID == invitation.ID }); isNew {
		k.put(k.people, person.ID, person)
	}
	k.put(k.keys, session.hash, session)
	return sessionSecret, nil
}
