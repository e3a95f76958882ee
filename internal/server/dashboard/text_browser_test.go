package dashboard_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/redraft/redraft/internal/scripted"
	"github.com/redraft/redraft/tasks"
)

// A textRig is a browser on a dashboard whose worker writes the drafts that a test gives it.
type textRig struct {
	*rig
	*browser
	mu     sync.Mutex
	drafts []string
}

const arabicFeedback = "iPhone هو اسم الهاتف فلا تترجمه."

func newTextRig(t *testing.T) *textRig {
	r := &textRig{}
	r.rig = newRig(t, answering(t, func(call scripted.Call) *scripted.Reply {
		r.mu.Lock()
		defer r.mu.Unlock()
		if call.Model == "judge" {
			return new(scripted.Verdict(len(r.drafts) == 0, arabicFeedback))
		}
		reply := scripted.Reply{Text: r.drafts[0]}
		r.drafts = r.drafts[1:]
		return &reply
	})).work()
	r.browser = r.browse()
	return r
}

// show opens the page of a job whose last draft is held. With -screenshots, it saves pictures of that and of the desk.
func (r *textRig) show(name string, task tasks.Spec, workspace string, drafts ...string) (id string) {
	r.mu.Lock()
	r.drafts = drafts
	r.mu.Unlock()
	task.RequireApproval = true
	id = r.enqueue(tasks.Submission{Tasks: []tasks.Spec{task}, Workspace: workspace}) + ".1"
	r.awaitJob(id, tasks.Held, len(drafts))
	if *screenshots != "" {
		r.picture("desk-"+name, "/desk/"+id)
		r.picture("job-"+name, "/jobs/"+id)
	}
	r.open("/jobs/" + id)
	return id
}

// expectAll checks the text of every element that a selector matches. Bars part them in want.
func (r *textRig) expectAll(selector, want string) {
	r.rig.t.Helper()
	r.expect(fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.textContent).join("|")`, selector), want)
}

// expectOrder checks that two words of an element are drawn on one line, the first to the left of the second.
func (r *textRig) expectOrder(selector, left, right string) {
	r.rig.t.Helper()
	r.expect(fmt.Sprintf(`(([left, right]) => left.left < right.left && left.top < right.bottom && right.top < left.bottom)([%q, %q].map(word => {
		const walker = document.createTreeWalker(document.querySelector(%q), NodeFilter.SHOW_TEXT), range = new Range();
		while (walker.nextNode() && !walker.currentNode.data.includes(word));
		const start = walker.currentNode.data.indexOf(word);
		range.setStart(walker.currentNode, start);
		range.setEnd(walker.currentNode, start + word.length);
		return range.getBoundingClientRect();
	}))`, left, right, selector), "true")
}

// The parts of this test share one browser, which is slow to start.
func TestTextsInTheBrowser(t *testing.T) {
	t.Parallel()
	r := newTextRig(t)
	r.everyThirdLine()
	r.wordsInParagraphs()
	r.rightToLeft()
	r.colouredCheck()
	r.typedData()
	r.changeToProject()
}

func (r *textRig) everyThirdLine() {
	var lines strings.Builder
	for i := range 100 {
		fmt.Fprintf(&lines, "Item %d stays.\nSo does this line.\nItem %[1]d is red.\n", i)
	}
	r.show("lines", tasks.Spec{Task: "List the items."}, "", lines.String(), strings.ReplaceAll(lines.String(), "red", "blue"))
	r.expectAll("#diff-2 .counts", "+100 −100")
	r.expectAll("#diff-2 mark", strings.TrimSuffix(strings.Repeat("red|blue|", 100), "|"))
	r.expect(`document.querySelectorAll("#diff-2 :is(.insert, .delete)").length`, "200")
}

func (r *textRig) wordsInParagraphs() {
	const text = "%sIt is %s, weighs %s grams and ships on %s.\n\n我们明天在%s开会。"
	filler := strings.Repeat("The kettle boils a litre of water in four minutes. ", 120)
	r.show("words", tasks.Spec{Task: "Describe the kettle."}, "",
		fmt.Sprintf(text, filler, "steel", "150", "Monday", "北京"), fmt.Sprintf(text, filler, "titanium", "140", "Friday", "上海"))
	r.expectAll("#diff-2 mark", "steel|150|Monday|titanium|140|Friday|北京|上海")
	r.do(chromedp.EmulateViewport(390, 700))
	r.expect(`(e => e.scrollHeight <= e.clientHeight && e.scrollWidth <= e.clientWidth)(document.querySelector("#diff-2 .diff"))`, "true")
	r.do(chromedp.EmulateViewport(1200, 700))
}

func (r *textRig) rightToLeft() {
	const text = "iPhone هو هاتف %s من Apple للجميع.\n2024 היא השנה של Google בעולם.\nIn English, سلام means peace.\nPay \u202E01\u202C now or \u200F3 \u200F- 4 later."
	id := r.show("rtl", tasks.Spec{Name: "iPhone وصف الهاتف", Task: "iPhone اكتب وصفا للهاتف"}, "", fmt.Sprintf(text, "قديم"), fmt.Sprintf(text, "جديد"))
	for _, selector := range []string{"#draft-2 .draft", "#diff-2 .diff"} {
		r.expectOrder(selector, "للجميع", "iPhone")
		r.expectOrder(selector, "בעולם", "2024")
		r.expectOrder(selector, "English", "peace")
		r.expectOrder(selector, "‹U+202E›0", "1‹U+202C›")
		r.expectOrder(selector, "›3", "4 later")
	}
	r.expectOrder("h1", "الهاتف", "iPhone")
	r.expectOrder("#task", "للهاتف", "iPhone")
	r.expectOrder("#review-1", "تترجمه", "iPhone")
	r.do(chromedp.SendKeys(chromedp.CSS("textarea[name=feedback]"), "iPhone هو الاسم"))
	r.expect(`getComputedStyle(document.querySelector("textarea[name=feedback]")).direction`, "rtl")

	r.open("/batches/" + strings.TrimSuffix(id, ".1"))
	r.expectOrder("#job-1 a", "الهاتف", "iPhone")
}

func (r *textRig) colouredCheck() {
	check := `printf '10%%\r100%%\n\033[1;31mFAIL\033[0m: \033]8;;file:///a\007a.txt\033]8;;\007\n'; grep -q good output.txt`
	id := r.show("check", tasks.Spec{Task: "Write.", Check: check}, "", "bad", "good")
	r.expectAll("#check-1 pre", "100%\nFAIL: a.txt\n")
	if stored := r.job(id).History[0].Check.Output; stored != "100%\nFAIL: a.txt\n" {
		r.rig.t.Errorf("the worker and the JSON get %q", stored)
	}
}

func (r *textRig) typedData() {
	task := tasks.Spec{Task: "Read the invoice.", ReviewCriteria: "Every amount is as printed.", Attachments: r.attach("invoice"), OutputSchema: []byte(`{"type": "object", "properties": {"vendor": {}, "total": {},
		"lines": {"items": {"properties": {"item": {}, "price": {}}}}, "address": {}, "tags": {}, "note": {}}}`)}
	const data = `{"note": "", %q: null, "total": %s, "lines": [{"price": 1.50, "item": "Lid"}, {"price": 12345678901234567890, "item": "%s kettle"}],
		"tags": ["camping", "sale"], "address": {"city": "Haifa", "street": "5 רחוב Herzl הישן"}, "vendor": "Acme شركة الأدوات"}`
	r.show("data", task, "", fmt.Sprintf(data, markup, "10.00", "Steel"), fmt.Sprintf(data, markup, "12.10", "Titanium"))
	r.expectAll("#draft-2 dt", "vendor|total|lines|item|price|item|price|address|city|street|tags|note|"+markup)
	r.expectAll("#draft-2 .literal", "12.10|1.50|12345678901234567890|null")
	r.expectOrder("#draft-2 .data", "الأدوات", "Acme")
	r.expectAll("#diff-2 .name > span", "total|lines › 2 › item")
	r.expectAll("#diff-2 .insert", "12.10|Titanium kettle")
	r.expect("window.ran", "undefined")
}

func (r *textRig) changeToProject() {
	const name = "<img src=x onerror=window.ran=1>.py"
	code := strings.Repeat("import os\n", 8) + "def greet():\n    # هذه تحية للجميع hello\n    return 1\n"
	workspace := r.rig.t.TempDir()
	r.must(os.WriteFile(filepath.Join(workspace, name), []byte(code), 0o644))
	write := func(path, content string) string { return fmt.Sprintf("**%s**\n```\n%s```\n", path, content) }
	returning := func(value string) string { return write(name, strings.Replace(code, "1", value, 1)) }
	r.show("project", tasks.Spec{Task: "Greet twice.", OutputFiles: []string{name, "notes.md"}}, workspace,
		returning("3")+write("notes.md", markup+"\n"), returning("2"))
	r.expectAll("#draft-2 .name code", name+"|notes.md")
	r.expectAll("#draft-2 :is(.delete, .insert)", "    return 1|    return 2|"+markup)
	r.expectAll("#diff-2 .name code", name)
	r.expectAll("#diff-2 mark", "3|2")
	r.expectOrder("#draft-2 .diff", "#", "hello")
	r.expect("window.ran", "undefined")
}
