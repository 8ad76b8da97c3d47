package review

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
)

const aFinding = `{"file":"a.go","line":7,"problem":"It leaks.","fix":"Close it."}`

func TestAValidAnswerGivesItsVerdictAndFindingsAsText(t *testing.T) {
	testrig.Equal(t, json.Valid([]byte(Schema)), true)
	verdict, findings := ReadAnswer("\r\n{\"findings\": [], \"verdict\": \"pass\"}\r\n")
	testrig.Equal(t, string(verdict)+findings, "pass")

	verdict, findings = ReadAnswer(`{"verdict":"fail","findings":[` + aFinding + `,
		{"file":"b.go","line":0,"problem":"It is\nnot needed.","fix":""}, {"file":"","line":3,"problem":"No test.\u001b[2J","fix":" "}]}`)
	testrig.Equal(t, verdict, Fail)
	testrig.Contains(t, findings, "1. a.go:7: It leaks.\n   Fix: Close it.\n2. b.go: It is not needed.\n3. No test.")
	testrig.Lacks(t, findings, "\x1b")
}

func TestAnUnusableAnswerIsNoPass(t *testing.T) {
	const pass = `{"verdict":"pass","findings":[]}`
	failWith := func(finding string) string { return `{"verdict":"fail","findings":[` + finding + `]}` }
	for answer, fault := range map[string]string{
		"":                                    "not JSON",
		"VERDICT: PASS":                       "not JSON.\nVERDICT: PASS",
		"```json\n" + pass + "\n```":          "not JSON",
		pass + pass:                           "not JSON",
		pass + strings.Repeat(" ", maxAnswer): "longer than 64 KiB",
		"[" + pass + "]":                      "no JSON object",
		"null":                                "no JSON object",
		`{"verdict":"pass"}`:                  `lacks "findings"`,
		`{"verdict":"pass","findings":null}`:  `"findings" has the wrong type`,
		`{"verdict":true,"findings":[]}`:      `"verdict" has the wrong type`,
		`{"Verdict":"pass","findings":[]}`:    `unknown key "Verdict"`,
		`{"verdict":"PASS","findings":[]}`:    "neither pass nor fail",
		`{"verdict":"unread","findings":[]}`:  "neither pass nor fail",
		`{"verdict":"fail","verdict":"pass","findings":[]}`:     `"verdict" twice`,
		`{"verdict":"pass","findings":[],"but":"it is broken"}`: `unknown key "but"`,
		`{"verdict":"pass","findings":[` + aFinding + `]}`:      "yet has findings.\n1. a.go:7: It leaks.",
		failWith(""):            "with no finding",
		failWith(`"It leaks."`): "finding 1: it is no JSON object",
		failWith(`{"file":"a.go","line":1,"problem":" ","fix":""}`):  "names no problem",
		failWith(`{"file":"a.go","line":-1,"problem":"x","fix":""}`): `"line" has the wrong type`,
	} {
		verdict, findings := ReadAnswer(answer)
		if verdict != NoVerdict || !strings.Contains(findings, fault) {
			t.Errorf("%.80q gives %q and %q, want no verdict and %q", answer, verdict, findings, fault)
		}
	}
}
