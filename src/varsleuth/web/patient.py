"""The Patient page: uploading, ranking and downloading."""

import asyncio
from typing import Annotated, Any, Literal, cast

from fastapi import APIRouter, Depends, File, Form, HTTPException, Request, UploadFile
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, Response
from pydantic import BaseModel, ConfigDict

from varsleuth.api import demo
from varsleuth.api.choices import read_choices
from varsleuth.api.explain import explain
from varsleuth.api.rank import write_result
from varsleuth.genome import parse_build
from varsleuth.inputs.case import read_case
from varsleuth.inputs.words import parse_sex
from varsleuth.outputs.report.render import render_findings
from varsleuth.outputs.result import Result
from varsleuth.outputs.words import verdict
from varsleuth.web.cases import Cases, OpenCase, State, Stated, Upload
from varsleuth.web.guard import MAX_UPLOAD_BYTES, UPLOAD_PATH
from varsleuth.web.shared import DataOf, ScratchOf, Text, download, page
from varsleuth.web.terms import Term, labelled

router = APIRouter(tags=["Patient"])

FileName = Literal["report.html", "variants.tsv", "genes.tsv", "result.json", "quality.json"]
Field = Annotated[str | None, Form()]


class Phenotype(BaseModel):
    """Terms as ids or labels, and the options of `varsleuth rank` of the same names."""

    model_config = ConfigDict(extra="forbid")

    hpo: list[str]
    excluded: list[str] = []
    inheritance: str = "any"
    model: str = "default"


class Status(BaseModel):
    """How far a case has been read. `check_samples` says that `quality.json` has an alarm."""

    id: str
    files: list[str]
    state: State
    error: str | None = None
    sample: str | None = None
    build: str | None = None
    check_samples: bool = False
    hpo: list[Term] = []
    excluded: list[Term] = []
    inheritance: str = "any"


class Ranking(BaseModel):
    """The verdict, and the best genes as rows of `genes.tsv`."""

    verdict: str
    notes: list[str]
    genes: list[dict[str, Any]]


class Explanation(BaseModel):
    """What `varsleuth explain` would print."""

    text: str


async def _cases(request: Request) -> Cases:
    return cast(Cases, request.app.state.cases)


CasesOf = Annotated[Cases, Depends(_cases)]


async def _case(case_id: str, cases: CasesOf) -> OpenCase:
    if case_id not in cases.open:
        raise HTTPException(404, "There is no such case. Upload the files again.")
    return cases.open[case_id]


CaseOf = Annotated[OpenCase, Depends(_case)]


async def _result(case: CaseOf) -> Result:
    if case.result is None:
        raise HTTPException(409, "The case is not ranked yet. Give it a phenotype first.")
    return case.result


ResultOf = Annotated[Result, Depends(_result)]


@router.get("/", include_in_schema=False)
def patient_page(request: Request) -> HTMLResponse:
    """Show the page."""
    return page(request, "patient.html", demo_terms=demo.TERMS, limit=MAX_UPLOAD_BYTES)


@router.post(UPLOAD_PATH, status_code=202)
def add_case(
    cases: CasesOf,
    data: DataOf,
    vcf: Annotated[list[UploadFile], File()],
    ped: Annotated[UploadFile | None, File()] = None,
    sample: Field = None,
    sex: Field = None,
    build: Field = None,
) -> Status:
    """Upload a patient's VCFs, and a pedigree if they hold relatives. Reading starts at once."""
    stated = Stated(sample or None, parse_sex(sex), parse_build(build) if build else None)
    case = cases.add([_upload(file) for file in vcf], _upload(ped) if ped else None, stated)
    return case_status(case, data)


@router.get(UPLOAD_PATH)
def list_cases(cases: CasesOf, data: DataOf) -> list[Status]:
    """List the open cases."""
    return [case_status(case, data) for case in list(cases.open.values())]


@router.get("/api/cases/{case_id}")
def case_status(case: CaseOf, data: DataOf) -> Status:
    """Say how far a case has been read, and by which terms it was last ranked."""
    status = Status(id=case.id, files=case.files, state=case.state)
    if status.state == "failed":
        status.error = str(case.reading.exception())
    elif status.state == "ready":
        prepared = case.reading.result()
        status.sample, status.build = prepared.patient.family.proband, prepared.patient.build
        status.check_samples = bool(prepared.quality["alarms"])
    if result := case.result:
        terms = result.summary["case"]
        status.hpo, status.excluded = (labelled(terms[k], data) for k in ("terms", "excluded"))
        status.inheritance = result.summary["options"]["inheritance"]
    return status


@router.delete("/api/cases/{case_id}", status_code=204)
def delete_case(case: CaseOf, cases: CasesOf) -> None:
    """Delete a case and all that is kept of it."""
    cases.delete(case)


@router.put("/api/cases/{case_id}/ranking")
async def rank_case(case: CaseOf, phenotype: Phenotype, data: DataOf) -> Ranking:
    """Rank a case by a phenotype, waiting until its files are read. They are not read again."""

    def rank() -> Result:
        terms = read_case(data, hpo=phenotype.hpo, excluded=phenotype.excluded)
        choices = read_choices(data, model=phenotype.model, inheritance=phenotype.inheritance)
        return case.rank(terms, choices)

    await asyncio.gather(asyncio.wrap_future(case.reading), return_exceptions=True)
    if case.reading.cancelled():
        raise HTTPException(404, "The case was deleted before it was read.")
    result = await run_in_threadpool(rank)
    return Ranking(verdict=verdict(result), notes=result.notes, genes=result.summary["genes"])


@router.get("/api/cases/{case_id}/findings", response_class=HTMLResponse)
def findings(result: ResultOf, data: DataOf) -> str:
    """Return the sections of the latest ranking's report."""
    return render_findings(result, data)


@router.get("/api/cases/{case_id}/explain")
def explain_case(result: ResultOf, q: Text, data: DataOf) -> Explanation:
    """Say why a gene or a variant stands where it does, or is absent."""
    return Explanation(text=explain(result, q, data))


@router.get("/api/cases/{case_id}/files/{name}", response_class=Response)
def download_file(result: ResultOf, name: FileName, data: DataOf, scratch: ScratchOf) -> Response:
    """Download one of the files that `varsleuth rank` writes."""
    write_result(result, scratch, data)
    return download(scratch / name)


@router.get("/api/demo.vcf", response_class=Response)
def demo_vcf(data: DataOf, scratch: ScratchOf) -> Response:
    """Download the synthetic patient of `varsleuth demo`."""
    demo.write_demo_vcf(scratch / "demo.vcf", data)
    return download(scratch / "demo.vcf")


def _upload(file: UploadFile) -> Upload:
    return file.filename or "", file.file
