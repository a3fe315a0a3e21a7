$(function () {
  // Shiny knows only the box, so its slider writes to it and follows it.
  $("input[data-box]").each(function () {
    const slider = $(this);
    const box = $(document.getElementById(slider.data("box")));
    slider.val(box.val());
    slider.on("input", () => box.val(slider.val()).trigger("input"));
    box.on("input change", () => slider.val(box.val()));
  });

  // Pages served over plain HTTP have no clipboard, so the code is selected as well.
  $("button[data-copy]").on("click", function () {
    const code = document.getElementById($(this).data("copy"));
    window.getSelection().selectAllChildren(code);
    navigator.clipboard?.writeText(code.textContent);
  });
});
