"""The words that mark criteria, tasks, lists and statuses, in the more common languages."""
# ruff: noqa: RUF001 (other scripts are the point)

CRITERIA = (
    r"acceptance[\s_-]++criteria|критерии\s++при[её]мки|критерії\s++прий\w++|(?:akzeptanz|abnahme)kriterien"
    r"|crit[eé]rios\s++de\s++ace\w++|crit[eè]res\s++d['’]acceptation|criteri\s++di\s++accettazione"
    r"|kryteria\s++akceptacji|acceptatiecriteria|kabul\s++kriterleri|[验驗]收(?:标准|標準|条件|條件)"
    r"|受け?入れ?(?:基準|条件)|(?:인수|수락|수용)\s*+(?:기준|조건)"
)
LIKE_CRITERIA = (
    r"(?i)[ck]r[iy]t[eéè]+r|критер|κριτήρ|a[ck][cz]ept|\bace[pi]ta|accett|abnahme|hyväksy|godkänn|elfogad"
    r"|при[её]мк|готовности|definition\s++of\s++done|\bdod\b|done\s++(?:when|means)|expected\s"
    r"|[验驗]收|受け?入|完了条件|完成标准|완료\s*+(?:기준|조건)|tiêu\s++chí|معايير|קריטריו|मानदंड|เกณฑ์"
)
"""Looser than `CRITERIA`, so it counts only in a file that has the shape of one task."""
TASK = (
    r"task|story|ticket|задача|задание|завдання|aufgabe|tarea|tarefa|tâche|attività|compito|zadanie|taak"
    r"|görev|任务|任務|タスク|작업|태스크"
)
LIST = (
    r"(?<![^\W_])(?:tasks|to[\s-]?dos?|checklist|backlog|roadmap|plan|prd|steps|features|задачи|план|шаги"
    r"|aufgaben|tareas|tarefas|tâches|attività|zadania|taken|görevler|작업)(?![^\W_])|任务|任務|タスク|待办"
)
STATUS = r"status|статус|estado|statut|stato|durum|状态|狀態|ステータス|상태"

# The statuses below are compared after `fold`, which drops letter case and separators.
DONE = ("done", "complete", "completed", "finished")
"""The words for done that front matter accepts."""
ALSO_DONE = (
    *("closed", "resolved", "готово", "выполнено", "сделано", "erledigt", "fertig", "hecho", "completado"),
    *("concluído", "concluída", "terminé", "fatto", "完成", "已完成", "完了", "완료"),
)
"""Further words for done, accepted in a task's text and between a checkbox's brackets."""
TO_DO = (
    *("", "todo", "open", "new", "ready", "pending", "planned", "backlog", "doing", "inprogress"),
    "readyfordev",
)
IN_REVIEW = ("review", "inreview", "readyforreview", "readyfordone")
_OTHER_OPEN = "draft drafted approved blocked notstarted readyforagent wip started partial waiting onhold"
_OPEN_TRANSLATED = "вработе 进行中 進行中 진행중 encours encurso"
OPEN = (*TO_DO, *IN_REVIEW, *_OTHER_OPEN.split(), *_OPEN_TRANSLATED.split())
SET_ASIDE = ("skip", "skipped", "n/a", "cancelled", "canceled", "deferred", "wontdo", "won'tdo", "superseded")
